const SINGLE: Record<string, string> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

/**
 * `$'…'` and a printf format read `\101` as octal; `echo -e` wants `\0101`, and `%b` takes either.
 */
const ESCAPES = {
  string:
    /(?:\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}))+|\\(?:u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|c.|[abeEfnrtv\\'"?])/gs,
  format:
    /(?:\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}))+|\\(?:u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[abeEfnrtv\\'"?])/g,
  echo: /(?:\\(?:0[0-7]{0,3}|x[\da-fA-F]{1,2}))+|\\(?:u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|c.*|[abeEfnrtv\\])/gs,
  argument:
    /(?:\\(?:0?[0-7]{1,3}|x[\da-fA-F]{1,2}))+|\\(?:u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|c.*|[abeEfnrtv\\])/gs,
};

const byteOf = (escape: string): number =>
  escape[0] === 'x' ? parseInt(escape.slice(1), 16) : parseInt(escape, 8);

export function decodeEscapes(text: string, dialect: keyof typeof ESCAPES): string {
  return text.replace(ESCAPES[dialect], (escape) => {
    const letter = escape[1]!;
    // A run of byte escapes spells UTF-8.
    if (/[x0-7]/.test(letter))
      return Buffer.from(escape.split('\\').slice(1).map(byteOf)).toString();
    if (letter === 'u' || letter === 'U')
      return String.fromCodePoint(Math.min(parseInt(escape.slice(2), 16), 0x10ffff));
    if (letter === 'c')
      return dialect === 'string' ? String.fromCharCode(escape.charCodeAt(2) & 0x1f) : '';
    return SINGLE[letter] ?? letter;
  });
}

/** Spells `text` so that a shell reads it back as one word. */
export function quote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) && !/^\w+\+?=/.test(text)
    ? text
    : `'${text.replaceAll("'", "'\\''")}'`;
}
