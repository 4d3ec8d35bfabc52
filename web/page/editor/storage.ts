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
