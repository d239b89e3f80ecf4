// Uploads files for a flow's path input, and fills that input with where they went.
import { post } from "./forms.js";
import { toast } from "./view.js";

const uploading = new WeakMap();
const fullPaths = new WeakMap();

async function upload(picker, files) {
  const { form } = picker;
  const field = form.elements[picker.dataset.fills];
  const status = picker.closest(".upload").querySelector("[readonly]");
  toast(null);
  for (const file of files) {
    const before = status.value;
    status.value = `${picker.dataset.textBusy} ${file.name}`;
    const about = { agent: form.elements.agent.value, name: file.name, beside: field.value };
    const saved = await (await post(`/flow-sources?${new URLSearchParams(about)}`, file))?.json();
    status.value = saved ? saved.files.join(", ") : before;
    if (!saved) return false;
    field.value = saved.path;
    fullPaths.set(field, saved);
  }
  return true;
}

document.addEventListener("change", ({ target }) => {
  const { form } = target;
  if (target.dataset.fills) {
    const files = [...target.files];
    target.value = "";
    const done = Promise.resolve(uploading.get(form)).then(() => upload(target, files)).catch(() => false);
    uploading.set(form, done);
    done.then(() => uploading.get(form) === done && uploading.delete(form));
  } else if (target.name === "agent") {
    // A short path starts at the workspace of the agent that was chosen at the time.
    for (const field of form.elements) {
      const saved = fullPaths.get(field);
      if (saved && field.value === saved.path) field.value = saved.full_path;
    }
  }
});

// Start, pressed during an upload, waits for it. Otherwise the run would miss some files.
document.addEventListener(
  "submit",
  (event) => {
    const { target: form } = event;
    if (!uploading.has(form)) return;
    event.preventDefault();
    event.stopPropagation();
    const notice = form.querySelector(".waits");
    notice.hidden = false;
    notice.scrollIntoView({ block: "nearest" });
    uploading.get(form).then((isWhole) => {
      notice.hidden = true;
      if (isWhole) form.requestSubmit();
    });
  },
  true,
);
