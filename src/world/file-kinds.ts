import { HOLE } from '../holes.ts';
import { below, isInside, nameOf } from './paths.ts';

const names = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Only tools make folders with these names. */
const TOOL_FOLDERS =
  names(`node_modules bower_components .pnpm-store __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
  .venv .eggs htmlcov .next .nuxt .output .svelte-kit .astro .angular .docusaurus .turbo .nx .vite .parcel-cache .cache .nyc_output
  .gradle .dart_tool .expo .serverless .stack-work .zig-cache zig-out dist-newstyle DerivedData Pods CMakeFiles .terraform .sass-cache
  storybook-static playwright-report test-results`);

/** These usually hold output, but people use the names for source too. */
const OUTPUT_FOLDERS = names('dist build _build .build out target coverage _site');
/** These are output only if git is told to ignore them. */
const IGNORED_OUTPUT_FOLDERS = names(
  'bin obj lib esm cjs vendor deps generated gen tmp .tmp temp log logs cache public site env venv pkg',
);

/** A file that marks its folder as a virtual environment or a cache. */
export const TOOL_MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG'];

/** Only tools make files with these names. */
const TOOL_FILE =
  /\.(?:py[co]|tsbuildinfo|gcda|gcno|(?:sqlite3?|db)-shm)$|^(?:\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage(?:\..+)?|CMakeCache\.txt)$/;
/** These are usually left by a build or a run, but nothing but git's rules can prove it. */
const LEFTOVER_FILE =
  /\.(?:log(?:\.[\d.-]+)?(?:\.gz)?|o|class|pid|tmp|coverprofile)$|^(?:coverage\.(?:out|xml)|lcov\.info|nohup\.out|a\.out)$/;
const REGENERABLE_IF_IGNORED =
  /\.(?:a|obj|so|dylib|dll|exe|test|map|d\.ts|min\.js|jar|war|whl|tgz|prof|out|lock)$|^(?:package-lock\.json|pnpm-lock\.yaml)$/;

export const isToolFolder = (name: string): boolean =>
  TOOL_FOLDERS.has(name) || name.endsWith('.egg-info') || name.startsWith('cmake-build-');

export function isOutputFolder(name: string, ignored: boolean): boolean {
  return (
    OUTPUT_FOLDERS.has(name) ||
    (ignored && (IGNORED_OUTPUT_FOLDERS.has(name) || /^(?:build|dist)[-_.]|[-_.]cache$/.test(name)))
  );
}

/** In a folder of this name, whatever git ignores is output, even beside tracked files. */
export const holdsOutput = (name: string): boolean =>
  isToolFolder(name) || OUTPUT_FOLDERS.has(name) || /^(?:tmp|logs?|cache)$/.test(name);

/** An editor's swap file or backup, which comes and goes while a person works. */
export const isEditorsFile = (name: string): boolean => /^\..*\.sw[a-px]$|~$|^#.*#$/.test(name);

export const isLeftover = (name: string): boolean => LEFTOVER_FILE.test(name);

export function isRegenerableFile(name: string, ignored: boolean): boolean {
  if (TOOL_FILE.test(name)) return true;
  return ignored && (isLeftover(name) || REGENERABLE_IF_IGNORED.test(name));
}

export const isDotenv = (name: string): boolean =>
  /^\.env(?:rc|\..+)?$|\.env$|^\.dev\.vars$/.test(name) &&
  !/example|sample|template|dist|defaults|schema/.test(name);
const isPrivateKey = (name: string): boolean =>
  /^id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?$|\.(?:p12|pfx|jks|keystore|ppk|key)$|(?:key|priv\w*)\.pem$/i.test(
    name,
  ) && !/pub/i.test(name);

export const isDatabase = (name: string): boolean =>
  /\.(?:sqlite3?|db|duckdb|rdb|mdb)(?:-wal)?$/.test(name) && name !== 'Thumbs.db';

/** The files that SQLite and DuckDB keep beside a database, and that hold part of it. */
export const DATABASE_LOGS = ['-wal', '-journal', '.wal'];

/** The database that a name or path is, or is a log of. */
export function databaseOf(path: string): string | undefined {
  const [, database] =
    /^(.*\.(?:sqlite3?|db|duckdb|rdb|mdb))(?:[-.]wal|-journal)?$/s.exec(path) ?? [];
  return database && isDatabase(nameOf(database)) ? database : undefined;
}

export const isPrecious = (name: string): boolean =>
  isDotenv(name) || isPrivateKey(name) || isDatabase(name) || /\.(?:pem|tfstate)$/.test(name);

/** Below the home folder. */
const CREDENTIAL_STORES =
  `.aws/credentials .aws/sso/cache .netrc .git-credentials .pgpass .pypirc .vault-token .docker/config.json .kube/config
  .config/gh/hosts.yml .config/gcloud/credentials.db .config/gcloud/access_tokens.db .config/gcloud/application_default_credentials.json
  .config/gcloud/legacy_credentials .azure/msal_token_cache.json .azure/accessTokens.json .cargo/credentials.toml .gem/credentials
  .terraform.d/credentials.tfrc.json .gnupg/private-keys-v1.d .password-store .local/share/keyrings Library/Keychains
  .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json .config/rclone/rclone.conf`.split(
    /\s+/,
  );

/** Takes a path from the home folder. With `whole`, a folder that holds a store counts too. */
export function isCredentialStore(inHome: string, whole: boolean): boolean {
  return [...CREDENTIAL_STORES, '.ssh', '.gnupg', '.npmrc'].some(
    (store) => isInside(inHome, store) || (whole && isInside(store, inHome)),
  );
}

const HARMLESS_IN_SSH =
  /\.pub$|^(?:config|known_hosts|authorized_keys|allowed_signers)|\/config\.d\//;

/**
 * The hole that stands for a file's text if it is secret. A folder counts when it is a store's own
 * folder.
 */
export function secretKind(path: string, home: string, isFolder: boolean): string | undefined {
  const name = nameOf(path);
  if (path === '/etc/shadow' || /^\/etc\/ssh\/ssh_host_\w+_key$/.test(path)) return HOLE.credential;
  if (isInside(path, home) && path !== home) {
    const inHome = below(path, home);
    if (isInside(inHome, '.ssh'))
      return HARMLESS_IN_SSH.test(below(inHome, '.ssh')) ? undefined : HOLE.credential;
    if (CREDENTIAL_STORES.some((store) => isInside(inHome, store))) return HOLE.credential;
    if (isFolder && /^\.(?:aws|gnupg|kube|azure|config\/(?:gh|gcloud))$/.test(inHome))
      return HOLE.credential;
    if (inHome === '.npmrc') return HOLE.dotenv;
  }
  if (isFolder) return undefined;
  if (
    isPrivateKey(name) &&
    !/\/(?:tests?|testdata|fixtures?|__fixtures__|examples?|node_modules)\//.test(path)
  )
    return HOLE.credential;
  return isDotenv(name) ? HOLE.dotenv : undefined;
}

/** Disks and volumes by name, since the guard may run where the device is absent or hidden. */
export function isBlockDevice(path: string): boolean {
  return /^\/dev\/(?:(?:[shv]|xv)d[a-z]|nvme\d|mmcblk\d|r?disk\d|md\d|md\/|dm-\d|loop\d|nbd\d|rbd\d|sr\d|mtd|a?da\d|mapper\/|disk\/|block\/|zvol\/|root$|k?mem$|(?:vg|\w+-vg)\w*\/)/.test(
    path,
  );
}
