import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { rootCertificates } from 'node:tls';
import { ROOT } from '../support/sandbox.js';
import { put } from '../support/world.js';

const MODULES = `${ROOT}/test/clients/node_modules`;
const PLATFORM = `${process.platform}-${process.arch}`;
const CODEX = `${MODULES}/.bin/codex`;

/** What a person does under /hooks. */
async function trustCodexHooks({ home, project, env }) {
  const server = spawn(CODEX, ['app-server'], {
    cwd: project,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [project] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    for (const { key, currentHash } of result.data[0].hooks)
      appendFileSync(
        `${home}/.codex/config.toml`,
        `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
      );
    break;
  }
  server.stdin.end();
}

/**
 * How to point each real client at a mock model, and how its model calls the shell and writes a
 * file.
 */
export const CLIENTS = {
  claude: {
    argv: [
      `${MODULES}/@anthropic-ai/claude-code-${PLATFORM}/claude`,
      '-p',
      'go',
      '--permission-mode',
      'bypassPermissions',
    ],
    setUp: (_, url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    shell: (command) => ({ name: 'Bash', input: { command } }),
    write: (file_path) => ({ name: 'Write', input: { file_path, content: 'new\n' } }),
    addFolder: '--add-dir',
    replays: true,
  },
  codex: {
    argv: [CODEX, 'exec', '--dangerously-bypass-approvals-and-sandbox', 'go'],
    setUp({ home, project }, url) {
      put(
        `${home}/.codex/config.toml`,
        `model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n[projects."${project}"]\ntrust_level = "trusted"\n`,
      );
      return { MOCK_KEY: 'dummy', PATH: `${MODULES}/.bin:${process.env.PATH}` };
    },
    trust: trustCodexHooks,
    shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    write: (path) => ({
      name: 'apply_patch',
      input: `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\n`,
    }),
    addFolder: '--add-dir',
    replays: true,
  },
  gemini: {
    argv: [`${MODULES}/.bin/gemini`, '-m', 'gemini-2.5-flash', '--yolo', '-p', 'go'],
    setUp({ home }, url) {
      put(
        `${home}/.gemini/settings.json`,
        JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false },
        }),
      );
      return {
        GEMINI_API_KEY: 'dummy',
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
      };
    },
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    addFolder: '--include-directories',
    // Its own file tools refuse a path outside before the hook is asked.
    confinesWrites: true,
    write: (file_path) => ({ name: 'write_file', input: { file_path, content: 'new\n' } }),
  },
  copilot: {
    argv: [`${MODULES}/@github/copilot-${PLATFORM}/copilot`, '-p', 'go', '--allow-all'],
    setUp({ home }, url) {
      // It will not start without a certificate, even for plain HTTP.
      put(`${home}/root.pem`, rootCertificates[0]);
      return {
        COPILOT_OFFLINE: 'true',
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: 'dummy',
        COPILOT_MODEL: 'mock',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_ALLOW_ALL: 'true',
        SSL_CERT_FILE: `${home}/root.pem`,
      };
    },
    shell: (command) => ({ name: 'bash', input: { command, description: 'test' } }),
    addFolder: '--add-dir',
    write: (path) => ({ name: 'create', input: { path, file_text: 'new\n' } }),
  },
  opencode: {
    argv: [`${MODULES}/opencode-${PLATFORM}/bin/opencode`, 'run', 'go'],
    setUp({ home }, url) {
      const provider = {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { mock: {} },
      };
      put(
        `${home}/.config/opencode/opencode.json`,
        JSON.stringify({
          model: 'mock/mock',
          provider: { mock: provider },
          permission: { external_directory: 'allow' },
        }),
      );
      return {
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        npm_config_offline: 'true',
      };
    },
    shell: (command) => ({ name: 'bash', input: { command, description: 'test' } }),
    write: (filePath) => ({ name: 'write', input: { filePath, content: 'new\n' } }),
  },
};
