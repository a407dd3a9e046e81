const VALUE = String.raw`(?:"[^"\n]*"|'[^'\n]*'|[^\s"'&;,]+)`;
const SECRET_NAME = String.raw`(?:secret|token|passw(?:or)?d|passphrase|pwd|api[-_]?key|access[-_]?key|private[-_]?key|credentials?|auth|signature|_key|_pass)`;

/** Each pattern's first group is kept, and the rest of the match is the secret. */
const SECRETS = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^]*?(?=-----END|$)/g,
  /(\b\w{1,20}:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /(\b(?:Bearer|Basic|token) +)[\w.~+/=-]{8,}/gi,
  /(\b(?:Cookie|Authorization): *)[^"'\n]+/gi,
  new RegExp(String.raw`(${SECRET_NAME}\w{0,20}\\?["']?[ \t]*[=:][ \t]*)${VALUE}`, 'gi'),
  new RegExp(
    String.raw`(--[\w-]{0,20}${SECRET_NAME} +|\bIDENTIFIED BY +|\bPASSWORD +(?='))${VALUE}`,
    'gi',
  ),
  new RegExp(
    String.raw`(\b(?:mysql\w*|mariadb)\b[^\n|;]{0,200} -p|\b(?:sshpass|mongo\w*|docker login)\b[^\n|;]{0,200}? -p ?|\bredis-cli\b[^\n|;]{0,200} -a ?| (?:-u|--user) ["']?[^\s:]+:)${VALUE}`,
    'g',
  ),
  /\b(gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abprs]-|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g,
];

export const redact = (text: string): string =>
  SECRETS.reduce((cleaned, pattern) => cleaned.replace(pattern, '$1[redacted]'), text);
