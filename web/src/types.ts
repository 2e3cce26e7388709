// The shapes of src/server/openapi.json.

export type Bearing = "risk" | "loss" | "neutral";
export type View = "open" | "reviewed" | "listed" | "all";
export type Decision = "confirm" | "clear" | "reopen";

export interface Account {
  address: string;
  score: number | null;
  flagged: boolean;
  status: "scored" | "listed" | "cleared" | "partial-history" | "too-little-history";
  review: { verdict: "confirm" | "clear"; note: string; time: string | null } | null;
  label: {
    abnormal: boolean;
    category: string;
    source: string;
    nature: "ordinary" | "unspecified" | "scam" | "illicit" | "sanctioned";
    service: boolean;
  } | null;
}

export interface Asset {
  id: string;
  unit: string;
}

export interface Turnover {
  transfers_in: number;
  transfers_out: number;
  received: number;
  sent: number;
}

export interface Status {
  chain: string;
  transfers: number;
  counts: Record<View, number>;
  rescoring: boolean;
  live: boolean;
  verdicts: string;
  record: Record<string, string>;
}

export interface Alert {
  account: Account;
  transfers: number;
  counterparties: number;
  last: string | null;
  reason: string;
}

export interface Alerts {
  total: number;
  alerts: Alert[];
}

export interface Counterparty extends Turnover {
  account: Account;
}

export interface Counterparties {
  asset: Asset | null;
  total: number;
  counterparties: Counterparty[];
}

export interface Transfers {
  total: number;
  transfers: {
    time: string | null;
    sent: boolean;
    counterparty: Account;
    amount: string | null;
    asset: Asset;
    hash: string | null;
    poisoning: string | null;
  }[];
}

export interface Step {
  hop: number;
  from: string;
  to: string;
  time: string | null;
  amount: number;
  traced: number;
}

export interface Ending {
  ending: string;
  words: string;
  cut_off: boolean;
  amount: number;
}

export interface Trace {
  asset: Asset;
  total: number;
  untimed: boolean;
  endings: Ending[];
  end_count: number;
  ends: { account: Account; hop: number; ending: string; amount: number }[];
  step_count: number;
  steps: Step[];
}

export interface Category {
  category: string;
  bearing: Bearing;
  share: number;
  direct: number;
  indirect: number;
  accounts: number;
  routes: { account: Account; amount: number; path: Step[] }[];
}

export interface Exposure {
  total: number;
  risk: number;
  categories: Category[];
  unlabelled: Ending[];
}

export interface Period extends Turnover {
  time: string;
  balance: number;
}

export interface Explanation extends Account {
  reasons: { words: string; log_odds: number }[];
  findings: { bearing: Bearing; words: string }[];
  asset: Asset | null;
  history: Turnover & { first: string | null; last: string | null; counterparties: number };
  asset_count: number;
  assets: (Asset & Turnover)[];
  timeline: Period[];
  counterparties: Counterparty[];
  dealing_count: number;
  dealings: (Counterparty & { asset: Asset; bearing: Bearing })[];
  lost: number;
  exposure: { received: Exposure; sent: Exposure } | null;
  poisoning: {
    received: number;
    sent: number;
    look_alikes: {
      target: string;
      poisoner: string;
      imitated: string;
      bait: string;
      transfers: number;
      paid: number;
    }[];
  };
}
