import { request } from "./api.js";
import { bar, button, el, nodes, notify, show } from "./dom.js";

const REFRESH_MS = 30_000;
const FIRST_ROWS = 15;

// A fragment never reaches a server or its log. It is also taken out of the address bar.
if (location.hash) {
  sessionStorage.setItem("affetto:owner", decodeURIComponent(location.hash.slice(1)));
  history.replaceState(null, "", location.pathname);
}
const ask = (method, path) =>
  request(method, `owner/${path}`, sessionStorage.getItem("affetto:owner"));
const unfolded = new Set();
let latest, timer;

function table(title, headers, rows, row, empty) {
  const all = unfolded.has(title) || rows.length <= FIRST_ROWS;
  const unfold = () => (unfolded.add(title), draw());
  const line = (item) =>
    el("tr", {}, row(item).map((cell, n) => el("td", { "data-label": n ? headers[n] : "" }, cell)));
  return el("section", { "aria-label": title },
    el("h2", {}, title),
    rows.length
      ? el("table", { class: "data" },
          el("thead", {}, el("tr", {}, headers.map((header) => el("th", {}, header)))),
          el("tbody", {}, (all ? rows : rows.slice(0, FIRST_ROWS)).map(line)))
      : el("p", {}, empty),
    !all && button(`Show all ${rows.length}`, unfold, { class: "link" }));
}

async function attempt(action) {
  notify("");
  await action().catch((error) => notify(error.message));
}

function actions({ rater, status, worker }) {
  const act = (method, path) => attempt(() => ask(method, `participants/${path}`).then(refresh));
  const decide = (text, decision) => button(text, () => act("POST", `${rater}/${decision}`));
  const remove = () => confirm(`Delete ${rater} and all their answers?`) && act("DELETE", rater);
  return el("div", { class: "actions" },
    status !== "active" && status !== "testing" && decide("Approve", "approve"),
    status !== "rejected" && decide("Reject", "reject"),
    worker && decide("Let in again", "unlock"),
    button("Delete", remove));
}

async function download() {
  const href = URL.createObjectURL(await ask("GET", "export"));
  el("a", { href, download: "export.zip" }).click();
}

function draw() {
  const { title, funnel, coverage, agreement, participants, visits } = latest;
  const complete = coverage.filter(({ rated, target }) => rated >= target).length;
  const meter = (share) => el("div", { class: "meter" }, bar(share, "like"));
  document.querySelector("#study").textContent = title;
  const main = document.querySelector("main");
  main.dataset.page = "owner";
  main.replaceChildren(...nodes([
    el("h1", {}, `${complete} of ${coverage.length} tracks have all their raters`),
    el("div", { class: "row" },
      button("Refresh", refresh),
      button("Download the tables", () => attempt(download))),
    table("Recruitment", ["stage", "people", ""], funnel,
      ([stage, count]) => [stage, count, meter(count / (funnel[0][1] || 1))]),
    table("Waiting for approval", ["rater", "description", ""],
      participants.filter(({ status }) => status === "pending"),
      (p) => [p.rater, p.description, actions(p)], "Nobody is waiting."),
    table("Suspect raters", ["rater", "why", ""],
      participants.filter(({ status, suspect }) => status === "active" && suspect.length),
      (p) => [p.rater, p.suspect.join("; "), actions(p)], "Nobody stands out."),
    table("Agreement", ["scale", "statistic", "value"], agreement,
      (a) => [a.scale, a.statistic, a.value?.toFixed(2) ?? "not yet known"], "No ratings yet."),
    table("Coverage", ["track", "genre", "rated", "in progress", ""], coverage,
      (t) => [t.track, t.genre, `${t.rated} of ${t.target}`, t.held, meter(t.rated / t.target)]),
    table("Participants", ["rater", "worker", "status", "tracks", ""], participants,
      (p) => [p.rater, p.worker, p.status, p.rated, actions(p)], "Nobody has joined yet."),
    visits.length > 0 &&
      table("Assignments", ["worker", "assignment", "HIT or study", "code", "pages", "batches"],
        visits, (v) => [v.worker, v.session, v.job, v.code, v.answers, v.batches]),
  ]));
}

function signIn() {
  const secret = el("input", { type: "password", required: true, pattern: "[ -~]+" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("affetto:owner", secret.value.trim());
    notify("");
    refresh();
  };
  show("sign-in", "The owner's page",
    el("form", { onsubmit },
      el("label", { class: "question" }, "The secret that was printed when the study started", secret),
      el("button", { class: "primary" }, "Open")));
}

async function refresh() {
  try {
    const found = await ask("GET", "overview");
    const changed = JSON.stringify(found) !== JSON.stringify(latest);
    latest = found;
    if (changed) draw();
    clearTimeout(timer);
    timer = setTimeout(refresh, REFRESH_MS);
  } catch (error) {
    latest = null;
    notify(error.message);
    signIn();
  }
}

if (sessionStorage.getItem("affetto:owner")) refresh();
else signIn();
