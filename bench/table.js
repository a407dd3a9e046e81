function number(value) {
  if (value === undefined) return '';
  if (value < 1) return value.toFixed(3);
  return value.toFixed(value < 100 ? 1 : 0);
}

const line = (cells) =>
  `| ${cells.map((cell) => (typeof cell === 'string' ? cell : number(cell))).join(' | ')} |`;

export function table(title, header, body) {
  const rule = `|---|${'--:|'.repeat(header.length - 1)}`;
  console.log(`\n${title}\n\n${[line(header), rule, ...body.map(line)].join('\n')}`);
}
