/**
 * Keeps one JSON value with a `revision` number in the browser.
 *
 * localStorage is written at once and notifies other tabs, but browsers flush it to disk late.
 * IndexedDB is asynchronous but survives a crash. Both are written, and the newer one is loaded.
 */
class DurableStore {
  #key;
  #database = null;

  constructor(key) {
    this.#key = key;
  }

  async load() {
    const results = await Promise.allSettled([this.#loadFromDatabase(), this.#loadFromLocal()]);
    const values = results.map((result) => result.value).filter(Boolean);
    return values.sort((first, second) => second.revision - first.revision)[0] ?? null;
  }

  /** Resolves to whether the value was stored in at least one of the two places. */
  async save(value) {
    const json = JSON.stringify(value);
    const results = await Promise.allSettled([this.#saveToLocal(json), this.#saveToDatabase(json)]);
    return results.some((result) => result.status === "fulfilled");
  }

  /** Calls `listener` with each value that another tab saves. */
  subscribe(listener) {
    addEventListener("storage", (event) => {
      if (event.key === this.#key && event.newValue) listener(JSON.parse(event.newValue));
    });
  }

  async #loadFromLocal() {
    return JSON.parse(localStorage.getItem(this.#key));
  }

  async #saveToLocal(json) {
    localStorage.setItem(this.#key, json);
  }

  async #loadFromDatabase() {
    const opening = indexedDB.open("slr-marking");
    opening.onupgradeneeded = () => opening.result.createObjectStore("pages");
    this.#database = await waitForRequest(opening);
    const reading = this.#database.transaction("pages").objectStore("pages").get(this.#key);
    return JSON.parse((await waitForRequest(reading)) ?? "null");
  }

  async #saveToDatabase(json) {
    const transaction = this.#database.transaction("pages", "readwrite", { durability: "strict" });
    transaction.objectStore("pages").put(json, this.#key);
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = reject;
    });
  }
}

function waitForRequest(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
