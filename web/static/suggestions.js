// Offers the agent's commands while the message is still just the start of one.
const MOST_SHOWN = 6;

export function setUpSuggestions(form) {
  const { text } = form.elements;
  const all = [...form.querySelectorAll(".suggestions button")];

  function update() {
    const typed = /^\/\S*$/.test(text.value) && text.value.slice(1).toLowerCase();
    const fits = (button) => typed !== false && button.value.toLowerCase().includes(typed);
    const shown = all.filter(fits).slice(0, MOST_SHOWN);
    for (const button of all) button.hidden = !shown.includes(button);
  }

  function take(button) {
    text.value = `${button.value} `;
    text.dispatchEvent(new Event("input"));
    text.focus();
  }

  for (const button of all) button.addEventListener("click", () => take(button));
  text.addEventListener("input", update);
  form.addEventListener("sent", update);
  text.addEventListener("keydown", (event) => {
    const first = all.find((button) => !button.hidden);
    if (event.key !== "Tab" || event.shiftKey || !first) return;
    event.preventDefault();
    take(first);
  });
  update();
}
