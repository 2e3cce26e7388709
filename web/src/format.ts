import type { Account } from "./types";

const usual = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 });
const large = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value: number) => large.format(value);
export const counted = (value: number, one: string, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

export function amount(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-6)) return value.toExponential(2);
  return (size >= 1e4 ? large : usual).format(value);
}

export const roughly = (value: number) =>
  Math.abs(value) >= 1e15 || Math.abs(value) < 1e-4 ? amount(value) : compact.format(value);

export function share(part: number, whole: number): string {
  if (!(part > 0 && whole > 0)) return "0%";
  return part < whole / 1000 ? "<0.1%" : `${((100 * part) / whole).toFixed(1)}%`;
}

export const score = (value: number | null) => (value === null ? "–" : value.toFixed(3));
export const day = (time: string | null) => time?.slice(0, 10) ?? "–";
export const moment = (time: string | null) => time?.slice(0, 19).replace("T", " ") ?? "–";
export const sentence = (words: string) => words.charAt(0).toUpperCase() + words.slice(1);

// Look-alike addresses share about four characters at each end, so more than that are shown.
export const short = (address: string, each = 8) =>
  address.length <= 2 * each + 4
    ? address
    : `${address.slice(0, each + 2)}…${address.slice(-each)}`;

export const fileName = (address: string) => address.replace(/[^\w-]/g, "_").slice(0, 80);

export type Tone = "listed" | "flagged" | "cleared" | "service" | "plain";

export function toneOf(account: Account): Tone {
  if (account.status === "listed") return "listed";
  if (account.label?.service) return "service";
  if (account.status === "cleared") return "cleared";
  return account.flagged ? "flagged" : "plain";
}

export function standingOf(account: Account): string {
  if (account.review && account.label?.nature !== "sanctioned") {
    return account.review.verdict === "confirm" ? "confirmed" : "cleared";
  }
  if (account.label) return account.label.category;
  if (account.status === "cleared") return "known normal";
  if (account.status !== "scored") return account.status.replaceAll("-", " ");
  return account.flagged ? "flagged" : "not flagged";
}
