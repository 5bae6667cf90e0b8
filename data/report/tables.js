// Applies the choice of devices to tables, cards and sentences.

const owned = [...main.querySelectorAll('[data-owners]')].map((element) => (
  {element, owners: element.dataset.owners.split(' '), without: element.dataset.without?.split(' ') ?? []}));
const comparedCells = [...main.querySelectorAll('[data-quantity]')].map((element) => (
  {element, device: Number(element.dataset.device), quantity: Number(element.dataset.quantity), value: Number(element.dataset.value)}));
for (const {device, quantity, value} of comparedCells) enterMeasurement(device, quantity, value);

// A row goes when only hidden devices have anything in it, and a table when its rows have gone.
function hideWhatIsEmpty(table) {
  const rows = [...table.querySelector('tbody').rows];
  for (const row of rows) {
    const filled = [...row.cells].filter((cell) => cell.hasAttribute('data-owners') && cell.firstChild);
    if (filled.length > 0 && !row.hasAttribute('data-owners')) row.hidden = filled.every((cell) => cell.hidden);
  }
  const isAlone = table.matches('.side-by-side') && table.querySelectorAll('th[data-owners]:not([hidden])').length < 2;
  table.hidden = (table.hasAttribute('data-owners') && table.hidden) || isAlone || rows.every((row) => row.hidden);
}

// Cards side by side are compared with the first that is shown, until the reader chooses a baseline.
function baselineOf({element, device}) {
  const first = element.closest('.side-by-side')?.querySelector('th[data-owners]:not([hidden])');
  return baseline() ?? (first && Number(first.dataset.owners) !== device ? Number(first.dataset.owners) : null);
}

function showRatio(cell) {
  const ratio = ratioToBaseline(cell.quantity, cell.value, baselineOf(cell));
  cell.badge?.remove();
  if (ratio === null) return;
  cell.badge = Object.assign(document.createElement('span'), {className: 'ratio', textContent: timesText(ratio)});
  cell.element.prepend(cell.badge);
}

function updateTables() {
  for (const {element, owners, without} of owned) element.hidden = !owners.every(isShown) || without.some(isShown);
  main.querySelectorAll('.table').forEach(hideWhatIsEmpty);
  comparedCells.forEach(showRatio);
}

// A section goes, with its line in the contents, when all that it says of devices has gone.
function hideEmptySections() {
  for (const {element, link} of sections) {
    const parts = [...element.querySelectorAll(':scope > :is(.table, figure, [data-owners])')];
    element.hidden = parts.length > 0 && parts.every((part) => part.hidden);
    if (link) link.hidden = element.hidden;
  }
}
