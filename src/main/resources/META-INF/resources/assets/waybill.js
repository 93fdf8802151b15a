// The pages work without this. It adds the viewer's time zone, live parts, and care for what was typed.
const page = document.body.dataset;

// A page that answers a form takes the address that a reload should get, so a reload posts nothing.
if (page.address) history.replaceState(null, "", page.address);

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const hasZone = () => document.cookie.split("; ").includes(`waybill_zone=${zone}`);
if (zone && !hasZone()) {
  document.cookie = `waybill_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  if (hasZone() && page.zone && page.zone !== zone && !page.address && !document.querySelector(".notice:not([hidden])")) location.reload();
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

document.addEventListener("input", ({ target }) => {
  target.form?.setAttribute("data-typed", "");
  if (target.matches("[data-all]")) {
    for (const box of target.form.querySelectorAll("input[type=checkbox]")) box.checked = target.checked;
  }
});

// After Back, a browser would restore the ticks by their position, in a list that may have changed.
const ticks = () => [...document.querySelectorAll("input[type=checkbox][name][value]")];
document.addEventListener("change", ({ target }) => {
  if (target.type === "checkbox") history.replaceState(Object.fromEntries(ticks().map((box) => [keyOf(box), box.checked])), "");
});
addEventListener("pageshow", () => {
  for (const box of history.state ? ticks() : []) box.checked = history.state[keyOf(box)] ?? false;
});

// What was typed is kept in this tab while its form is sent. It comes back if the way led through the
// sign-in or an error page, and is dropped otherwise.
const storage = (() => {
  try {
    return sessionStorage;
  } catch {
    return null; // the browser blocks it
  }
})();
const kept = (form) => [...form.elements].filter((field) =>
  field.name && field.name !== "csrf" && !field.matches("button, [type=password], [type=file], [data-fresh]"));
const keyOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);

function keep(wanted) {
  const forms = [...document.querySelectorAll("form[id][data-typed]")].map((form) =>
    [form.id, Object.fromEntries(kept(form).map((field) => [keyOf(field), field.type === "checkbox" ? field.checked : field.value]))]);
  storage?.setItem("typed", JSON.stringify({ path: location.pathname, forms, wanted }));
}

function restore(typed) {
  for (const [id, values] of typed.forms) {
    const form = document.getElementById(id);
    for (const field of form ? kept(form).filter((each) => keyOf(each) in values) : []) {
      field[field.type === "checkbox" ? "checked" : "value"] = values[keyOf(field)];
      form.setAttribute("data-typed", "");
      document.getElementById("restored")?.removeAttribute("hidden");
    }
  }
}

const isDetour = Boolean(document.querySelector("[data-detour]"));
const typed = JSON.parse(storage?.getItem("typed") ?? null);
if (typed && isDetour) {
  storage?.setItem("typed", JSON.stringify({ ...typed, wanted: true }));
} else if (typed) {
  storage?.removeItem("typed");
  if (typed.wanted && typed.path === location.pathname) restore(typed);
}

// A second tap on a button sends nothing. If no page has come after a while, the form may be sent again.
let sentAt = 0;
addEventListener("pageshow", () => (sentAt = 0));
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (Date.now() - sentAt < 10000) return event.preventDefault();
  sentAt = Date.now();
  if (event.target.matches("[data-forget]")) storage?.clear();
  else if (!isDetour) keep(Boolean(event.submitter?.matches("[data-keep]")));
});

const signInAgain = document.querySelector("#ended a");
signInAgain?.addEventListener("click", () => {
  signInAgain.search = new URLSearchParams({ next: location.pathname + location.search });
  keep(true);
});

// A live part is brought up to date as a whole and in place, so that its pieces always agree. Open
// details and the focus stay, and a form that someone has typed in is left alone.
function update(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("form[data-typed]")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const idOf = (node) => node.getAttribute?.("id") ?? "";
  const unused = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const at = unused.findIndex((each) => each.nodeName === child.nodeName && idOf(each) === idOf(child));
    if (at < 0) return child;
    const [same] = unused.splice(at, 1);
    update(same, child);
    return same;
  });
  for (const gone of unused) {
    if (gone.matches?.("form[data-typed]")) children.splice([...old.childNodes].indexOf(gone), 0, gone);
    else gone.remove();
  }
  let next = old.firstChild;
  for (const child of children) {
    // Text moves out of the way, and not an element that may have the focus.
    while (next && next !== child && child.parentNode === old && next.nodeType === Node.TEXT_NODE) {
      const text = next;
      next = next.nextSibling;
      text.remove();
    }
    if (child === next) next = next.nextSibling;
    else old.insertBefore(child, next);
  }
}

async function refresh() {
  const part = document.querySelector("[data-live]");
  if (!part) return;
  if (!document.hidden) {
    const reply = await fetch(part.dataset.live, { redirect: "manual", headers: { "Waybill-Live": "true" } }).catch(() => null);
    const ended = reply?.type === "opaqueredirect";
    const html = reply?.ok ? await reply.text().catch(() => null) : null;
    document.getElementById("ended").hidden = !ended;
    document.getElementById("stale").hidden = ended || html !== null;
    const fresh = html && new DOMParser().parseFromString(html, "text/html").getElementById(part.id);
    if (fresh) update(part, fresh);
  }
  setTimeout(refresh, 3000);
}
setTimeout(refresh, 1000);
