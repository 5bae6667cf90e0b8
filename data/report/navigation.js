// The table of contents, and the search.

const contents = document.querySelector('nav');
const searchBox = document.querySelector('.search');
// A table's cells have no spaces between them.
const wordsOf = (element) => (element.cells ? [...element.cells] : [element.querySelector('figcaption') ?? element])
  .map((part) => part.textContent).join(' ').toLowerCase();

// A benchmark's section is found whole, by any of its words. Of a longer one, only the parts that match are shown.
const sections = [...main.querySelectorAll('section')].map((element) => {
  const link = contents.querySelector(`[href='#${element.id}']`);
  const title = link?.textContent.toLowerCase() ?? '';
  const parts = [...element.querySelectorAll(':scope > p, :scope > ul > li, :scope > article, figure, tbody tr')]
    .map((part) => ({part, words: wordsOf(part)}));
  const isWhole = Number(element.dataset.level) > 2;
  return {element, link, title, parts, words: isWhole ? [title, ...parts.map(({words}) => words)].join(' ') : title};
});

// Shows what has every word of the search. Returns the sections shown.
function applySearch() {
  const query = searchBox.value.trim();
  const wanted = query.toLowerCase().split(/\s+/);
  const matches = ({words}) => wanted.every((word) => words.includes(word));
  const isFound = (part) => matches(part) && !part.part.closest('[hidden]');
  const found = sections.filter((section) => !section.element.hidden && (matches(section) || section.parts.some(isFound)));
  for (const section of sections) {
    for (const element of [section.element, section.link]) element?.classList.toggle('unmatched', query !== '' && !found.includes(section));
    const isWhole = matches(section);
    for (const part of section.parts) part.part.classList.toggle('unmatched', !isWhole && !matches(part));
  }
  document.querySelector('.found').textContent = query === '' ? '' :
    found.length === 0 ? `Nothing matches “${query}”.` : `${found.length} of ${sections.length} sections match “${query}”.`;
  return found;
}

function clearSearch() {
  searchBox.value = '';
  applySearch();
}

// If no title has the text, what the search found stays in view.
function goToTitle() {
  const query = searchBox.value.trim().toLowerCase();
  const found = applySearch().filter((section) => section.link);
  const best = found.find(({title}) => title === query) ?? found.find(({title}) => title.includes(query));
  searchBox.blur();
  if (!best || query === '') return;
  clearSearch();
  best.link.click();
}

function markCurrentSection() {
  const line = document.querySelector('.toolbar').offsetHeight + 60;
  const shown = sections.filter(({element, link}) => link && element.offsetParent);
  const current = (shown.findLast(({element}) => element.getBoundingClientRect().top <= line) ?? shown[0])?.link;
  const before = contents.querySelector('[aria-current]');
  if (current === before) return;
  before?.removeAttribute('aria-current');
  if (!current) return;
  current.ariaCurrent = 'location';
  const offset = current.offsetTop - contents.scrollTop;
  if (offset < 0 || offset > contents.clientHeight - 40) contents.scrollTop = current.offsetTop - contents.clientHeight / 2;
}

function watchNavigation() {
  searchBox.addEventListener('input', () => {
    applySearch();
    scrollTo(0, 0);
    markCurrentSection();
  });
  searchBox.addEventListener('keydown', ({key}) => {
    if (key === 'Enter') goToTitle();
    if (key === 'Escape') clearSearch();
  });
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === searchBox) return;
    event.preventDefault();
    searchBox.focus();
  });
  contents.addEventListener('click', ({target}) => {
    if (target.closest('a')) contents.togglePopover(false);
  });
  // An address may name a section that the search hides.
  addEventListener('hashchange', () => {
    const target = document.querySelector(':target');
    if (!target?.closest('.unmatched')) return;
    clearSearch();
    target.scrollIntoView();
  });
  addEventListener('scroll', markCurrentSection, {passive: true});
  markCurrentSection();
}
