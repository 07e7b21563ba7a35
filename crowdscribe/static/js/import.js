// Shows the progress of an upload, which with audio can take many minutes.

const form = document.getElementById("import");
const button = form.querySelector("button");
const bar = form.querySelector("progress");
const problem = form.querySelector("[role=alert].problem");

function show({ busy = false, message = "" }) {
  button.disabled = busy;
  bar.hidden = !busy;
  problem.hidden = !message;
  problem.textContent = message;
}

function refusal(request) {
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  return page.querySelector(".errorlist, .notice.error")?.textContent ?? "The upload failed. Try again.";
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = new FormData(form);
  const size = [...data.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (size > Number(form.dataset.maxBytes)) {
    show({ message: "These files are over the size limit. Split the audio into several ZIPs, and import the table with each." });
    return;
  }
  const request = new XMLHttpRequest();
  request.open("POST", location.href);
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    const accepted = request.status === 200 && new URL(request.responseURL).pathname !== location.pathname;
    show({ message: accepted ? "" : refusal(request) });
    if (accepted) location.assign(request.responseURL);
  };
  show({ busy: true });
  request.send(data);
});
