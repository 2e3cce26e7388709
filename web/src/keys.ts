import { useLayoutEffect } from "preact/hooks";

export const SHORTCUTS = [
  ["j / k", "Next and previous alert"],
  ["/", "Search; Enter opens the first match"],
  ["1 to 4", "Overview, transfers, counterparties, trace"],
  ["n", "Write a note; Escape leaves the field"],
  ["c", "Confirm the account"],
  ["x", "Clear the account"],
  ["u", "Take its verdict back"],
  ["e", "Export its case file"],
  ["t", "Switch between light and dark"],
  ["?", "This list"],
];

// Single keys, which do nothing while the analyst is typing.
export function useKeys(actions: Record<string, () => unknown>) {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      // A key that is held down must not decide one account after another.
      if (event.repeat && !"jk".includes(event.key)) return;
      const target = event.target as HTMLElement;
      if (target.closest("dialog")) return;
      if (target.matches("input, select, textarea")) {
        if (event.key === "Escape") target.blur();
        return;
      }
      const action = actions[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
