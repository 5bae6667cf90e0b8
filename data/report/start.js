// Sets the page going.

// What the reader is looking at stays in place while things above it come and go.
function keepingPlace(change) {
  const section = scrollY > 0 && sections.find(({element}) => element.getBoundingClientRect().bottom > innerHeight / 4)?.element;
  const top = section && section.getBoundingClientRect().top;
  change();
  if (section) scrollBy(0, section.getBoundingClientRect().top - top);
}

watchChoices(() => keepingPlace(() => {
  updateTables();
  updateFigures();
  hideEmptySections();
}));
watchFigures();
watchNavigation();
// A chart has had neither its anchor nor its height until now.
[...figures.keys()].find(({id}) => `#${id}` === decodeURI(location.hash))?.scrollIntoView();
