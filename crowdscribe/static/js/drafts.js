// Keeps an unfinished answer on the server, and on this device until the server has it.

const PAUSE_MS = 800;
const RETRY_MS = 3000;

export function keepDrafts(form, say) {
  const address = form.dataset.draft;
  let timer;
  let sending = false;

  function values() {
    const data = Object.fromEntries(new FormData(form));
    delete data.csrfmiddlewaretoken;
    return data;
  }

  // One request at a time, so that an older draft never overtakes a newer one.
  async function send() {
    const unsent = localStorage.getItem(address);
    if (!unsent || sending) return;
    sending = true;
    const body = new URLSearchParams({ ...JSON.parse(unsent), csrfmiddlewaretoken: form.csrfmiddlewaretoken.value });
    const reply = await fetch(address, { method: "POST", body, redirect: "manual" }).catch(() => null);
    sending = false;
    if (reply?.status === 404) return; // The clip has been deleted; submitting will say so.
    const saved = reply?.status === 204;
    if (saved && localStorage.getItem(address) === unsent) localStorage.removeItem(address);
    else timer = setTimeout(send, saved ? 0 : RETRY_MS);
    say(saved ? "saved" : "offline");
  }

  function changed() {
    localStorage.setItem(address, JSON.stringify({ ...values(), edited_at: Date.now() }));
    clearTimeout(timer);
    timer = setTimeout(send, PAUSE_MS);
  }

  const kept = JSON.parse(localStorage.getItem(address));
  if (kept && kept.edited_at > Number(form.dataset.editedAt)) {
    for (const [name, value] of Object.entries(kept)) {
      if (form.elements[name]) form.elements[name].value = value;
    }
    send();
  } else {
    localStorage.removeItem(address);
  }
  form.addEventListener("input", changed);
  return {
    changed,
    forget() {
      clearTimeout(timer);
      localStorage.removeItem(address);
    },
  };
}
