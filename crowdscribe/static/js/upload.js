// Sends the chosen files one at a time, so that each shows its progress and fails on its own.

const form = document.getElementById("upload");
const list = document.getElementById("uploads");

function failure({ status, responseURL }) {
  if (status === 503) return "the site cannot store it now, as its disk is full or its storage is away";
  if (status === 403 || responseURL.includes("/sign-in/")) return "you were signed out; reload this page";
  return "the upload failed; try again";
}

function send(file, bar) {
  const data = new FormData(form);
  data.set("files", file);
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.onloadend = () => resolve(request.response?.problems ?? [`${file.name}: ${failure(request)}`]);
    request.send(data);
  });
}

function addRow(file) {
  const row = document.createElement("li");
  const bar = document.createElement("progress");
  bar.value = 0;
  bar.setAttribute("aria-label", file.name);
  row.append(file.name, bar);
  list.append(row);
  return { file, row, bar };
}

const warnOnLeaving = (event) => event.preventDefault();

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  addEventListener("beforeunload", warnOnLeaving);
  list.replaceChildren();
  for (const { file, row, bar } of [...form.elements.files.files].map(addRow)) {
    const tooLarge = file.size > Number(form.dataset.maxBytes);
    const problems = tooLarge ? [`${file.name}: it is over the size limit`] : await send(file, bar);
    if (problems.length) {
      row.className = "problem";
      row.textContent = problems.join(" ");
    } else {
      row.remove();
    }
  }
  removeEventListener("beforeunload", warnOnLeaving);
  form.elements.files.value = "";
  button.disabled = false;
  htmx.ajax("GET", location.pathname, { target: "#live", select: "#live", swap: "outerHTML" });
});
