// Which devices the reader hides, and which is the baseline.

const main = document.querySelector('main');
const quantities = JSON.parse(main.dataset.quantities);
const switches = [...document.querySelectorAll('.switches input')];
const baselineMenu = document.querySelector('.baseline select');
const deviceNames = switches.map((box) => box.parentElement.textContent);

const isShown = (device) => switches[device]?.checked ?? true;
const baseline = () => (baselineMenu.value === '' ? null : Number(baselineMenu.value));

// By device, then by quantity. Tables and charts both enter what they hold.
const measurements = deviceNames.map(() => new Map());

function enterMeasurement(device, quantity, value) {
  if (quantities[quantity].compared) measurements[device]?.set(quantity, value);
}

// Above 1 is better than the baseline, for times too. Null if the baseline has nothing to compare with.
function ratioToBaseline(quantity, value, device = baseline()) {
  const theirs = measurements[device]?.get(quantity);
  if (!(theirs > 0 && value > 0)) return null;
  return quantities[quantity].higherIsBetter ? value / theirs : theirs / value;
}

function showChoices() {
  document.querySelector('.devices span').textContent = `${switches.filter((box) => box.checked).length} of ${switches.length}`;
  document.querySelector('.compared').textContent = baseline() === null ? '' :
    `Ratios compare with ${deviceNames[baseline()]}. Above 1× is better, for times too.`;
}

// The address holds the choices, so that a reload or a link keeps them: `?hide=1,2&baseline=0`.
function readAddress() {
  const query = new URLSearchParams(location.search);
  const hidden = query.get('hide')?.split(',') ?? [];
  switches.forEach((box, device) => { box.checked = !hidden.includes(String(device)); });
  const wanted = query.get('baseline');
  if ([...baselineMenu.options].some(({value}) => value === wanted)) baselineMenu.value = wanted;
}

function writeAddress() {
  const hidden = switches.flatMap((box, device) => (box.checked ? [] : [device]));
  const usual = baselineMenu.querySelector('[selected]')?.value ?? '';
  const query = [hidden.length > 0 && `hide=${hidden}`, baselineMenu.value !== usual && `baseline=${baselineMenu.value}`];
  history.replaceState(null, '', Object.assign(new URL(location), {search: query.filter(Boolean).join('&')}));
}

// Calls `update` now, and after each change.
function watchChoices(update) {
  const changed = () => {
    showChoices();
    update();
    writeAddress();
  };
  for (const control of [...switches, baselineMenu]) control.addEventListener('change', changed);
  for (const button of document.querySelectorAll('.switches button')) {
    button.addEventListener('click', () => {
      for (const box of switches) box.checked = button.value === 'all';
      changed();
    });
  }
  readAddress();
  showChoices();
  update();
}
