// Keyboard shortcuts, and uploads with progress. Everything else works without a script.

// A figure holds no j or k, so moving on needs no Escape until something has been typed there.
function isForField({ target, key }) {
  if (!target.matches("input:not([type=checkbox], [type=radio]), select")) return false;
  const isUntouched = target.matches(".figure") && [...target.form.querySelectorAll("[name^=set_]")].every((field) => field.value === (field.defaultValue ?? field.value));
  return !(isUntouched && ["j", "k", "[", "]", "ArrowUp", "ArrowDown"].includes(key));
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (isForField(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!target) return;
  event.preventDefault();
  target.click();
});

for (const input of document.querySelectorAll("[data-remember]")) {
  input.value = localStorage.getItem(input.name) ?? "";
  input.addEventListener("change", () => localStorage.setItem(input.name, input.value));
}

document.querySelector("input[autofocus][type=text]")?.select();

for (const frame of document.querySelectorAll(".scroll:has(.cell)")) {
  const outlined = frame.querySelector(".cell").getBoundingClientRect();
  frame.scrollTop = outlined.top - frame.getBoundingClientRect().top - frame.clientHeight / 2;
}

// The latest months matter most, and a narrow window has room for only a few.
const months = document.querySelector(".scroll:has(.months)");
if (months) months.scrollLeft = months.scrollWidth;

if (document.querySelector("[data-refresh]")) setTimeout(() => location.reload(), 700);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showState(item, state, text = state[0].toUpperCase() + state.slice(1)) {
  item.querySelector("a").lastChild.replaceWith(element("span", { className: `pill ${state}` }, text));
}

async function follow(item, id) {
  item.querySelector("a").href = `/imports/${id}`;
  const { status } = await (await fetch(`/statements/${id}`)).json();
  showState(item, status);
  if (status === "pending" || status === "processing") setTimeout(() => follow(item, id), 600);
}

function upload(file) {
  const progress = element("progress", { value: 0 });
  const item = element("li", {}, element("a", {}, element("span", {}, file.name), progress));
  document.getElementById("uploads").prepend(item);
  const request = new XMLHttpRequest();
  const form = new FormData();
  form.append("file", file);
  request.responseType = "json";
  request.upload.onprogress = (event) => (progress.value = event.loaded / event.total);
  request.onloadend = () => {
    if (request.status === 202) follow(item, request.response.id);
    else showState(item, "failed", request.status === 413 ? "Too large" : "Not sent");
  };
  request.open("POST", "/statements");
  request.send(form);
}

const drop = document.getElementById("drop");
if (drop) {
  drop.querySelector("input").addEventListener("change", (event) => [...event.target.files].forEach(upload));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", name === "dragover");
      if (name === "drop") [...event.dataTransfer.files].forEach(upload);
    });
  }
  for (const item of document.querySelectorAll("[data-session]:has(.pending, .processing)")) follow(item, item.dataset.session);
}
