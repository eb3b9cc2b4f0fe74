import { notify } from "./dom.js";

export class Refused extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// Every request may be repeated safely, so one that gets no verdict is sent until it has one.
export async function request(method, path, token, body) {
  for (let attempt = 0; ; attempt++) {
    let trouble = "The server cannot be reached. Keep this page open: it keeps trying.";
    try {
      const response = await fetch(`api/${path}`, {
        method,
        headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(120_000),
      });
      const isJson = response.headers.get("Content-Type") === "application/json";
      const content = await (isJson ? response.json() : response.blob());
      if (response.status < 500 && response.status !== 429) {
        if (attempt) notify("");
        if (response.ok) return content;
        throw new Refused(content.detail ?? response.statusText, response.status);
      }
      trouble = content.detail ?? trouble;
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
    notify(trouble);
    await new Promise((wake) => setTimeout(wake, Math.min(8000, 500 * 2 ** attempt)));
  }
}

// A frame on another site may be denied storage. Values then last until the page is closed.
export class Memory {
  constructor(name) {
    this.name = `affetto:${name}`;
    this.values = {};
    try {
      this.values = JSON.parse(localStorage.getItem(this.name)) ?? {};
    } catch {}
  }

  set(values) {
    Object.assign(this.values, values);
    try {
      localStorage.setItem(this.name, JSON.stringify(this.values));
    } catch {}
  }
}
