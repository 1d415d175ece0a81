// Follows links and sends forms without leaving the page, so that the place on it and typed text are kept.
// The pages are made on the server. On their own they also work without this script; in the Memory tab they need it.
(() => {
  "use strict";
  const host = window.frameElement?.consoleHost ?? {
    window,
    address: () => location.pathname + location.search,
    link: (address) => address,
    fetch: (address, options) => fetch(address, options),
  };
  const isTab = host.window !== window;
  const HEADERS = { "Console-Script": "1" };
  const UNSENT = "memory-os-unsent";
  const NOTICE_MS = 6000;
  const LOOK_AGAIN_MS = 700;
  const WORDS = {
    noAnswer: [
      "There was no answer. What you typed is still here, so try again.",
      "没有收到回应。你输入的内容还在，请重试。",
    ],
    signInAgain: [
      "The dashboard's sign-in has ended. Reload this page. What you typed will still be here.",
      "仪表盘的登录已失效，请刷新页面。你输入的内容会保留。",
    ],
    close: ["Close", "关闭"],
  };

  const page = () => document.getElementById("page");
  const all = (selector, within = page()) => [...within.querySelectorAll(selector)];
  const say = (name) => WORDS[name][document.documentElement.lang.startsWith("zh") ? 1 : 0];
  const isBusy = () => document.documentElement.classList.contains("busy");
  const isPage = (response) => response.headers.get("content-type")?.startsWith("text/html");
  const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

  let drafts = {}; // what was typed and not yet saved, by the field's id
  let draftsOf = "";
  let shownAddress = host.address();
  let showsAnswer = false; // to a form, such as "Delete 3 facts?", which has no address of its own
  const scrolledTo = new Map(); // by address, for the Back button
  let latestVisit = 0;
  let isSending = false;
  let noticeTimer;

  // Notices

  function showNotice(notice) {
    clearTimeout(noticeTimer);
    document.getElementById("notice").replaceChildren(...(notice ? [notice] : []));
    if (!notice) return;
    const close = Object.assign(document.createElement("button"), { className: "close", textContent: "×" });
    close.setAttribute("aria-label", say("close"));
    close.addEventListener("click", () => showNotice(null));
    notice.append(close);
    if (notice.hasAttribute("data-brief")) noticeTimer = setTimeout(() => showNotice(null), NOTICE_MS);
  }

  function showFailure(message) {
    const notice = Object.assign(document.createElement("div"), { className: "toast bad" });
    notice.setAttribute("role", "alert");
    notice.append(Object.assign(document.createElement("p"), { textContent: message }));
    showNotice(notice);
  }

  // Typed text. It is put into the browser's storage only while it waits for its writer to sign in again.

  function keepDraftsForSignIn() {
    sessionStorage.setItem(UNSENT, JSON.stringify({ drafts, draftsOf }));
  }

  function restoreDrafts() {
    const person = page().dataset.person;
    if (!person) return;
    if (person !== draftsOf) [drafts, draftsOf] = [{}, person];
    const unsent = JSON.parse(sessionStorage.getItem(UNSENT));
    if (unsent?.draftsOf === person) drafts = { ...unsent.drafts, ...drafts };
    const fields = all("textarea[id]").filter((field) => field.id in drafts);
    if (fields.length || unsent?.draftsOf !== person) sessionStorage.removeItem(UNSENT);
    for (const field of fields) {
      field.value = drafts[field.id];
      field.closest("details")?.setAttribute("open", "");
    }
  }

  // Pages

  function prepare() {
    for (const link of all("a[href^='/']:not([data-plain])")) {
      link.dataset.address = link.getAttribute("href");
      link.href = host.link(link.dataset.address);
    }
    restoreDrafts();
    const shown = page();
    const lookAgain = () => shown.isConnected && !isBusy() && whileBusy(visit(shownAddress, { inPlace: true }));
    if (shown.querySelector("[data-unfinished]")) setTimeout(lookAgain, LOOK_AGAIN_MS);
    const waiting = shown.querySelector("[data-press-soon]");
    if (waiting) setTimeout(() => waiting.isConnected && !isBusy() && waiting.click(), LOOK_AGAIN_MS);
  }

  // Notes the dates, topics and ticks that were entered in other forms than `sent`. The result puts them back.
  function keepEntries(sent) {
    const nameOf = (field) => `${field.name} ${field.type === "checkbox" ? field.value : field.closest("[id]").id}`;
    const fields = () => all("main input[name]:not([type=hidden])");
    const isTouched = (field) => field.checked !== field.defaultChecked || field.value !== field.defaultValue;
    const touched = fields().filter((field) => field.form !== sent && isTouched(field));
    const entries = new Map(touched.map((field) => [nameOf(field), { value: field.value, checked: field.checked }]));
    return () => {
      for (const field of fields()) Object.assign(field, entries.get(nameOf(field)));
      countPicked();
    };
  }

  function countPicked() {
    const whole = page().querySelector("[data-pick-all]");
    if (!whole) return;
    const boxes = all("[data-pick]");
    const picked = boxes.filter((box) => box.checked).length;
    whole.checked = picked > 0 && picked === boxes.length;
    whole.indeterminate = picked > 0 && picked < boxes.length;
    page().querySelector("[data-picked]").textContent = picked ? `(${picked})` : "";
  }

  // `done` is the button that was pressed.
  function show(received, { inPlace = false, done = null, top = 0 } = {}) {
    const putEntriesBack = inPlace ? keepEntries(done?.form) : null;
    const open = inPlace ? all("details[id][open]").filter((one) => !one.contains(done)) : [];
    const row = inPlace ? done?.closest("[data-anchor]") : null;
    const places = [row, row?.nextElementSibling, row?.previousElementSibling].map((one) => one?.id).filter(Boolean);
    const scrolled = inPlace ? scrollY : top;
    document.documentElement.lang = received.documentElement.lang;
    document.title = received.title;
    page().replaceWith(received.getElementById("page"));
    showNotice(received.querySelector("#notice > *"));
    prepare();
    putEntriesBack?.();
    for (const { id } of open) document.getElementById(id)?.setAttribute("open", "");
    // The keyboard goes on from the same row, or from its neighbour if that one is gone.
    const place = places.map((id) => document.getElementById(id)).find(Boolean);
    const next = place?.querySelector("summary:not(.fold)") ?? place?.querySelector("input");
    (next ?? document.getElementById("main")).focus({ preventScroll: true });
    scrollTo(0, scrolled);
  }

  async function explain(response) {
    const refusal = await response.json().catch(() => ({}));
    if (response.status === 401) keepDraftsForSignIn();
    if (["stale", "already_decided"].includes(refusal.code)) await visit(shownAddress, { inPlace: true });
    showFailure(refusal.message ?? say(response.status === 401 ? "signInAgain" : "noAnswer"));
  }

  async function visit(address, options = {}) {
    const number = ++latestVisit;
    if (!showsAnswer) scrolledTo.set(shownAddress, scrollY);
    const response = await host.fetch(address, { headers: HEADERS });
    if (number !== latestVisit) return;
    if (response.headers.has("Console-Location")) return visit(response.headers.get("Console-Location"), options);
    if (!isPage(response)) return explain(response);
    const received = await parse(response);
    if (address !== host.address()) {
      const { history } = host.window;
      history[options.replaces ? "replaceState" : "pushState"](history.state, "", host.link(address));
    }
    shownAddress = address;
    showsAnswer = false;
    show(received, options);
  }

  // It gets a step in the history, so that Back leads to the page with the form.
  function showAnswer(received) {
    if (!showsAnswer) {
      scrolledTo.set(shownAddress, scrollY);
      host.window.history.pushState(host.window.history.state, "", host.link(shownAddress));
    }
    showsAnswer = true;
    show(received);
  }

  // Forms

  async function post(address, fields) {
    const send = () => host.fetch(address, { method: "POST", headers: HEADERS, body: fields });
    const response = await send();
    if (response.status !== 403 || !fields.has("key")) return response;
    // After a new sign-in the page's key is out of date. It is renewed only for the same person.
    const fresh = (await parse(await host.fetch("/more", { headers: HEADERS }))).getElementById("page")?.dataset;
    if (fresh?.person !== page().dataset.person || fresh.key === fields.get("key")) return response;
    fields.set("key", fresh.key);
    return send();
  }

  async function submit(form, button) {
    const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
    const fields = new URLSearchParams(new FormData(form, button));
    if (form.getAttribute("method") !== "post") {
      return visit(`${address}?${new URLSearchParams([...fields].filter(([, value]) => value))}`);
    }
    const response = await post(address, fields);
    if (!response.ok) return explain(response);
    if (page().dataset.person) sessionStorage.removeItem(UNSENT);
    const hasSaved = !button?.hasAttribute("formaction"); // and not, say, pinned
    if (hasSaved) all("textarea[id]", form).forEach((field) => delete drafts[field.id]);
    if (address === "/fact/restore") {
      // The restored text also takes the place of what was typed over the old one.
      all("textarea[id^=text-]", form.closest(".fact") ?? page()).forEach((field) => delete drafts[field.id]);
    }
    if (isPage(response)) return showAnswer(await parse(response));
    const next = response.headers.get("Console-Location");
    const replaces = shownAddress.startsWith("/signin/");
    return visit(next, { inPlace: next === shownAddress, done: button ?? form, replaces });
  }

  async function whileBusy(work) {
    document.documentElement.classList.add("busy");
    try {
      await work;
    } catch {
      showFailure(say("noAnswer"));
    } finally {
      document.documentElement.classList.remove("busy");
    }
  }

  document.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending) return; // a second tap
    if (event.submitter?.formMethod === "dialog") return; // Enter on a checkbox
    isSending = true;
    await whileBusy(submit(event.target, event.submitter));
    isSending = false;
  });

  document.addEventListener("click", (event) => {
    // On a quick link, the second half of a double tap would hit whatever has moved under the finger.
    if (event.detail > 1 && event.target.closest("form button")) return event.preventDefault();
    if (event.target.closest("a.skip")) {
      event.preventDefault();
      return document.getElementById("main").focus();
    }
    const address = event.target.closest("a")?.dataset.address;
    if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    whileBusy(visit(address));
  });

  document.addEventListener("input", ({ target }) => {
    if (target.matches("textarea[id]")) {
      if (target.value === target.defaultValue) delete drafts[target.id];
      else drafts[target.id] = target.value;
    }
    if (target.matches("[data-pick-all]")) all("[data-pick]").forEach((box) => (box.checked = target.checked));
    if (target.matches("[data-pick], [data-pick-all]")) countPicked();
  });

  document.addEventListener("keydown", (event) => event.key === "Escape" && showNotice(null));

  const leaving = new AbortController(); // the dashboard outlives the frame
  addEventListener("pagehide", () => isTab && leaving.abort());
  function goBack() {
    const address = host.address();
    if (address === shownAddress && !showsAnswer) return;
    whileBusy(visit(address, { top: scrolledTo.get(address), replaces: true }));
  }
  host.window.addEventListener("popstate", goBack, { signal: leaving.signal });

  document.documentElement.classList.add("scripted");
  if (isTab) {
    document.documentElement.lang = host.language;
    whileBusy(visit(host.address()));
  } else {
    showNotice(document.querySelector("#notice > *"));
    prepare();
  }
})();
