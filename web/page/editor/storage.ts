// What the browser keeps for this world. A browser that refuses to keep anything makes each visit a new person.

export const storageKey = (name: string) => `knoll:${location.pathname.replace(/[^/]*$/, "")}:${name}`;

export const storage = {
  getItem(name: string): string | null {
    try {
      return localStorage.getItem(storageKey(name));
    } catch {
      return null;
    }
  },
  setItem(name: string, value: string): void {
    try {
      localStorage.setItem(storageKey(name), value);
    } catch {
      // It lasts as long as the page.
    }
  },
};

// Two pages must never share a nonce, and a duplicated tab copies the session's storage. So the nonce is there
// only between two pages, and only a reload takes it.
export function bequeathNonce(nonce: number[]): void {
  try {
    sessionStorage.setItem(storageKey("nonce"), nonce.join());
  } catch {
    // The next page begins a new history.
  }
}

export function inheritNonce(): number[] | undefined {
  try {
    const kept = sessionStorage.getItem(storageKey("nonce"));
    sessionStorage.removeItem(storageKey("nonce"));
    const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return arrival?.type === "reload" ? kept?.split(",").map(Number) : undefined;
  } catch {
    return undefined;
  }
}
