const [ROW, LEFT, WIDTH] = [30, 170, 400];

/** A bar for each contender's median time. */
export function chart(title, medians) {
  const rows = Object.entries(medians).toSorted(([, a], [, b]) => a - b);
  const longest = rows.at(-1)[1];
  const bars = rows.map(([name, time], at) => {
    const [y, width] = [44 + at * ROW, Math.max(Math.round((time / longest) * WIDTH), 2)];
    const ours = /^(?:installed|one-shot)/.test(name);
    return (
      `<text x="${LEFT - 10}" y="${y + 15}" text-anchor="end">${ours ? 'lookfirst, ' : ''}${name.replace(/ hook$/, '')}</text>` +
      `<rect x="${LEFT}" y="${y}" width="${width}" height="20" fill="${ours ? '#1a7f64' : '#9aa0a6'}"/><text x="${LEFT + width + 8}" y="${y + 15}">${time.toFixed(1)} ms</text>`
    );
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="660" height="${54 + rows.length * ROW}" font-family="sans-serif" font-size="14" fill="#202124">`,
    `<rect width="100%" height="100%" fill="#fff"/><text x="16" y="26" font-weight="bold">${title}</text>`,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
