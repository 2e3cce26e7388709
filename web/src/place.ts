// All that says what is on the screen lives in the URL, so that a link or a reload gives the same.

import { useEffect, useState } from "preact/hooks";

const DEFAULTS = {
  account: "",
  tab: "overview",
  asset: "",
  view: "open",
  search: "",
  min: "",
  sort: "score",
  order: "down",
  page: "1",
};

export type Place = typeof DEFAULTS;

const current = (): Place => ({
  ...DEFAULTS,
  ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
});

export function linkTo(change: Partial<Place>): string {
  const entries = Object.entries({ ...current(), ...change });
  const changed = entries.filter(([key, value]) => value !== DEFAULTS[key as keyof Place]);
  return `#${new URLSearchParams(changed).toString()}`;
}

export const accountLink = (address: string) => linkTo({ account: address, asset: "" });

export function go(change: Partial<Place>, how: "push" | "replace" = "push") {
  history[how === "push" ? "pushState" : "replaceState"](null, "", linkTo(change));
  dispatchEvent(new Event("hashchange"));
}

export const openAccount = (address: string, how?: "push" | "replace") =>
  go({ account: address, asset: "" }, how);

export function usePlace(): Place {
  const [place, setPlace] = useState(current);
  useEffect(() => {
    const update = () => setPlace(current());
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}
