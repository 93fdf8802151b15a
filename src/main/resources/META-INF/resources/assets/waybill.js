// The console works without this. It adds confirmations, live parts and a search that goes on by itself.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
});

const older = document.querySelector("a[data-follow]");
if (older) location.replace(older.href);

// A part that someone is reading or has the focus in is left alone.
const busy = (part) => part.contains(document.activeElement) || part.querySelector("details[open]");

async function refresh() {
  const parts = [...document.querySelectorAll("[data-live]")];
  if (parts.length === 0) return;
  if (!document.hidden) {
    const reply = await fetch(parts[0].dataset.live, { redirect: "error" }).catch(() => null);
    document.getElementById("stale").hidden = Boolean(reply?.ok);
    if (reply?.ok) {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      for (const part of parts.filter((each) => !busy(each))) {
        const fresh = page.getElementById(part.id);
        if (fresh && fresh.outerHTML !== part.outerHTML) part.replaceWith(fresh);
      }
    }
  }
  setTimeout(refresh, 3000);
}
setTimeout(refresh, 1000);
