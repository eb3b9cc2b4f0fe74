// The server decides which page comes next. This draws it and sends its answer.
import { Memory, Refused, request } from "./api.js";
import { button, el, nodes, notify, paragraphs, show } from "./dom.js";
import { formPage } from "./forms.js";
import { gamePage, results } from "./game.js";
import { segmentsPage } from "./segments.js";
import { tracePage } from "./trace.js";

const PAGES = { game: gamePage, trace: tracePage, listen: tracePage, segments: segmentsPage };
const PARAMETERS = {
  mturk: { worker: "workerId", session: "assignmentId", job: "hitId", submit_to: "turkSubmitTo" },
  prolific: { worker: "PROLIFIC_PID", session: "SESSION_ID", job: "STUDY_ID" },
};

const study = await request("GET", "study");
const query = new URLSearchParams(location.search);
const joining = { consent: true };
for (const [field, name] of Object.entries({ invitation: "invite", ...PARAMETERS[study.platform] }))
  joining[field] = query.get(name) ?? "";
const memory = new Memory(`${study.id}:${joining.worker ?? ""}`);
const ask = (method, path, body) => request(method, path, memory.values.token, body);
const main = document.querySelector("main");
let leaving = new AbortController();

function leave() {
  leaving.abort();
  leaving = new AbortController();
}

function draw(page) {
  leave();
  const { draft } = memory.values;
  const context = {
    send: (answer) => send(page.key, answer),
    signal: leaving.signal,
    draft: draft && draft.key === page.key ? draft.content : undefined,
    keep: (content) => memory.set({ draft: { key: page.key, content } }),
  };
  const { progress } = page;
  show(
    page.name,
    page.title,
    progress &&
      el("label", { class: "progress" }, progress.text,
        el("progress", { value: progress.done, max: progress.of })),
    paragraphs(page.text),
    page.name === "end" && ending(page),
    page.results && results(page.results),
    page.key && (PAGES[page.name] ?? formPage)(page, context),
  );
  main.dataset.key = page.key ?? "";
  document.querySelector("footer").replaceChildren(...nodes([
    el("span", {}, "Your id: ", el("code", {}, page.rater)),
    button("Delete my answers", withdraw, { class: "link" }),
    !study.platform && button("Hand over to someone else", handOver, { class: "link" }),
  ]));
}

function ending({ status, completion }) {
  const { code, link, action, assignmentId } = completion ?? {};
  return [
    code && el("p", {}, "Your completion code: ", el("code", { id: "code" }, code)),
    link && el("p", {}, el("a", { href: link, class: "primary" }, "Return to Prolific")),
    action &&
      el("form", { method: "post", action },
        Object.entries({ assignmentId, code }).map(([name, value]) =>
          el("input", { type: "hidden", name, value })),
        el("button", { class: "primary" }, "Submit the HIT")),
    study.platform && !code && el("p", {}, "There is nothing to submit. Please return this task."),
    status === "pending" && el("p", {}, button("Check again", () => location.reload())),
  ];
}

// Resolves to false if the answer was refused and the page stays.
async function send(key, answer) {
  if (main.inert) return false;
  const local_time = new Date().toTimeString().slice(0, 5);
  memory.set({ unsent: { key, answer: { ...answer, local_time } } });
  notify("");
  main.inert = true;
  const next = await deliver();
  main.inert = false;
  if (next) draw(next);
  return Boolean(next);
}

// The answer stays in the browser until the server has judged it, so a reload sends it again.
async function deliver() {
  const { key, answer } = memory.values.unsent;
  try {
    return await ask("POST", `answers/${key}`, answer);
  } catch (error) {
    notify(error.message);
    if (error.status === 401) location.reload();
    return error.status === 409 ? await ask("GET", "page") : null;
  } finally {
    memory.set({ unsent: null });
  }
}

function forget() {
  memory.set({ token: null, consented: false, unsent: null, draft: null, worker: null });
  leave();
  document.querySelector("footer").replaceChildren();
}

async function withdraw() {
  if (!confirm("Delete all your answers? This cannot be undone.")) return;
  await ask("DELETE", "me").catch((error) => {
    if (error.status !== 401) throw error;
  });
  forget();
  show("deleted", "Your answers are deleted", el("p", {}, "You can close this page."));
}

function handOver() {
  if (!confirm("Your answers are kept, but you cannot come back to them. Go on?")) return;
  forget();
  consent();
}

function consent() {
  const preview = joining.session === "ASSIGNMENT_ID_NOT_AVAILABLE";
  const worker =
    study.platform && !joining.worker && el("input", { required: true, maxlength: 64 });
  const onsubmit = async (event) => {
    event.preventDefault();
    const random = crypto.getRandomValues(new Uint8Array(24));
    const token = Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
    memory.set({ token: memory.values.token ?? token, worker: worker ? worker.value.trim() : null });
    try {
      const page = await join();
      memory.set({ consented: true });
      notify("");
      draw(page);
    } catch (error) {
      notify(error.message);
    }
  };
  show(
    "consent",
    "Before you begin",
    paragraphs(study.consent),
    joining.invitation &&
      el("p", {}, "A friend invited you. Each of you will see how alike your answers are."),
    preview
      ? el("p", { class: "card" }, "This is a preview. Accept the HIT to begin.")
      : el("form", { onsubmit },
          worker && el("label", { class: "question" }, "Your worker id", worker),
          el("button", { class: "primary" }, "I agree to take part")),
  );
}

const join = () =>
  ask("POST", "join", { ...joining, worker: joining.worker || memory.values.worker || "" });

async function resume() {
  let page = await ask("GET", "page");
  if (memory.values.unsent) page = (await deliver()) ?? page;
  draw(joining.session ? await join() : page); // Each assignment is a visit with its own code.
}

document.title = document.querySelector("#study").textContent = study.title;
if (!memory.values.consented || joining.session === "ASSIGNMENT_ID_NOT_AVAILABLE") consent();
else
  await resume().catch((error) => {
    if (!(error instanceof Refused)) throw error;
    if (error.status === 401) forget();
    else notify(error.message);
    consent();
  });
