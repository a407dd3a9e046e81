// Preloaded into a process to report its peak memory, in kilobytes.
process.on('exit', () =>
  require('node:fs').appendFileSync(process.env.PEAK_FILE, `${process.resourceUsage().maxRSS}\n`),
);
