// The charts in the page. Each has its room from the start, but a canvas only while it is in view or near.

const tallestPlot = 15000;

function freeAnchor(wanted) {
  let anchor = wanted;
  for (let copy = 2; document.getElementById(anchor); ++copy) anchor = `${wanted}-${copy}`;
  return anchor;
}

class Figure {
  constructor(element) {
    const caption = element.querySelector('figcaption');
    const spec = JSON.parse(element.dataset.chart);
    caption.textContent ||= element.closest('section').querySelector('h2, h3, summary')?.textContent ?? spec.valueLabel;
    element.id = freeAnchor(`chart:${fileName(caption.textContent)}`);
    caption.replaceChildren(Object.assign(document.createElement('a'), {href: `#${element.id}`, textContent: caption.textContent}));
    element.append(document.querySelector('.chart-parts').content.cloneNode(true));
    this.element = element;
    this.plot = element.querySelector('.plot');
    this.spec = {...spec, title: caption.textContent};
    this.muted = new Set();
    for (const {device, points} of spec.series) {
      for (const point of points) enterMeasurement(device, point.quantity, point.y);
    }
    element.querySelector('[value=png]').addEventListener('click', () => savePicture(this.view));
    element.querySelector('[value=csv]').addEventListener('click', () => saveCsv(this.view));
  }

  // After a change of the devices, the baseline, the width or the colours.
  update(width, theme) {
    Object.assign(this, {width, theme, whole: viewOf(this.spec, new Set())});
    this.element.hidden = pointsOf(this.whole).length === 0 || !this.spec.others.every(isShown);
    const named = namesEachBar(this.whole) ? [] : this.whole.series.filter((series) => series.name);
    if (named.length === 0) this.muted.clear();
    this.legend = named.map((series) => ({series, button: this.legendButton(series.name)}));
    this.element.querySelector('.legend').replaceChildren(...this.legend.map(({button}) => button));
    this.updatePlot();
  }

  legendButton(name) {
    const button = Object.assign(document.createElement('button'), {ariaPressed: !this.muted.has(name)});
    button.append(Object.assign(document.createElement('canvas'), {width: 48, height: 24}), name);
    button.addEventListener('click', () => {
      if (!this.muted.delete(name)) this.muted.add(name);
      button.ariaPressed = !this.muted.has(name);
      this.updatePlot();
    });
    return button;
  }

  updatePlot() {
    this.erase();
    this.view = this.muted.size > 0 ? viewOf(this.spec, this.muted) : this.whole;
    const isEmpty = pointsOf(this.view).length === 0;
    this.height = isEmpty ? 0 : plotHeight(this.view, this.width);
    this.obstacle = isEmpty ? 'Every series is switched off.' :
      this.height > tallestPlot ? 'There are too many bars to draw. Hide some devices, or save the numbers as CSV.' : '';
    this.plot.textContent = this.obstacle;
    this.plot.style.height = this.obstacle ? '' : `${this.height}px`;
    this.plot.ariaLabel = describe(this.view);
    this.element.querySelector('.subtitle').textContent = this.view.subtitle;
    this.element.querySelector('[value=png]').hidden = this.obstacle !== '';
    if (this.isNear) this.draw();
  }

  draw() {
    if (this.chart || this.element.hidden) return;
    for (const {series, button} of this.legend) {
      const ctx = button.firstChild.getContext('2d');
      ctx.reset();
      ctx.scale(2, 2);
      drawSample(ctx, this.whole, series, 0, 6, this.theme);
    }
    if (this.obstacle) return;
    this.chart = drawChart(this.view, this.width, this.height, this.theme, pixelRatio(this.width, this.height, devicePixelRatio));
    this.plot.append(this.chart.canvas);
  }

  erase() {
    this.chart?.canvas.remove();
    this.chart?.destroy();
    this.chart = null;
  }
}

const figures = new Map([...main.querySelectorAll('figure')].map((element) => [element, new Figure(element)]));

// That of an empty figure, since any real one may be hidden.
function plotWidth() {
  const figure = main.appendChild(document.createElement('figure'));
  const style = getComputedStyle(figure);
  const width = Math.floor(figure.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight));
  figure.remove();
  return width;
}

function updateFigures(theme = themeOf(main)) {
  const width = plotWidth();
  for (const figure of figures.values()) figure.update(width, theme);
}

function watchFigures() {
  const observer = new IntersectionObserver((entries) => {
    for (const {target, isIntersecting} of entries) {
      const figure = figures.get(target);
      figure.isNear = isIntersecting;
      if (isIntersecting) figure.draw(); else figure.erase();
    }
  }, {rootMargin: '400px'});
  for (const element of figures.keys()) observer.observe(element);

  // A phone's height changes as it scrolls, which is no reason to draw again.
  let width = main.clientWidth;
  addEventListener('resize', () => {
    if (width !== main.clientWidth) updateFigures();
    width = main.clientWidth;
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => updateFigures());
  addEventListener('beforeprint', () => {
    updateFigures(paperTheme());
    for (const figure of figures.values()) figure.draw();
  });
  addEventListener('afterprint', () => updateFigures());
}
