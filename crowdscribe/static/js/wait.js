// Asks for a clip until the site has room.

import { post } from "./requests.js";

const LEAST_PAUSE_MS = 2000;
const form = document.getElementById("wait");

for (;;) {
  // At random, so that those who were turned away together do not come back together.
  await new Promise((resolve) => setTimeout(resolve, LEAST_PAUSE_MS * (1 + 2 * Math.random())));
  if (document.hidden) continue; // A clip's time would run out unseen.
  const { trouble, json } = await post(form.action, form);
  if (["busy", "failing", "offline"].includes(trouble)) continue;
  location.replace(json?.next ?? form.action);
  break;
}
