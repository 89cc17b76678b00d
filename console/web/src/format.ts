const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const abbreviated = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (n: number) => whole.format(n);

export const short = (n: number) => (Math.abs(n) >= 1e15 ? n.toExponential(0) : abbreviated.format(n));

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

export function bytes(n: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; n >= 1000 && unit < units.length - 1; unit++) n /= 1024;
  return `${threeDigits.format(n)} ${units[unit]}`;
}

export function duration(ms: number): string {
  if (ms < 1) return `${ms.toFixed(2)} ms`;
  if (ms < 1000) return `${threeDigits.format(ms)} ms`;
  if (ms < 120_000) return `${threeDigits.format(ms / 1000)} s`;
  if (ms < 7_200_000) return `${threeDigits.format(ms / 60_000)} min`;
  return `${threeDigits.format(ms / 3_600_000)} h`;
}

export const ago = (ms: number) => (ms < 1000 ? "just now" : `${duration(Math.round(ms / 1000) * 1000)} ago`);
