// Draws a view with Chart.js, for the page and for a saved picture.

const colourCount = 12;
// Browsers draw nothing on a canvas that is larger.
const canvasLimits = {side: 16000, area: 16e6};

Chart.defaults.font.family = fontFamily;

// The colours that the style sheet gives an element.
function themeOf(element) {
  const style = getComputedStyle(element);
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const series = Array.from({length: colourCount}, (_, i) => colour(`series-${i}`));
  return {paper: colour('paper'), ink: colour('ink'), dim: colour('dim'), rule: colour('rule'), bad: colour('bad'),
    colourOf: (one) => series[one.colour % colourCount]};
}

const paperTheme = () => themeOf(document.querySelector('.on-paper'));

function eachMark(chart, use) {
  chart.data.datasets.forEach(({series}, index) => {
    chart.getDatasetMeta(index).data.forEach((mark, i) => use(mark, series.points[i], series));
  });
}

// Text with a rim of paper, which keeps it legible over grid lines.
function writeOver(ctx, text, x, y, theme, font = chartFont) {
  ctx.save();
  Object.assign(ctx, {font, textBaseline: 'middle', textAlign: 'left', fillStyle: theme.ink, strokeStyle: theme.paper, lineWidth: 4, lineJoin: 'round'});
  ctx.strokeText(text, x, y);
  ctx.fillText(text, x, y);
  ctx.restore();
}

// Chart.js has no error bars.
function drawWhiskers(chart, view, theme) {
  const {ctx, scales} = chart;
  const bars = hasBars(view);
  ctx.save();
  ctx.lineWidth = 1;
  eachMark(chart, (mark, point, series) => {
    if (!point.interval) return;
    const [low, high] = point.interval.map((value) => scales[bars ? 'x' : 'y'].getPixelForValue(value));
    if (Math.abs(high - low) < 1) return;
    const place = (along, across) => (bars ? [along, mark.y + across] : [mark.x + across, along]);
    const caps = isMarked(series) || bars ? [[[low, -3], [low, 3]], [[high, -3], [high, 3]]] : [];
    Object.assign(ctx, {strokeStyle: bars ? theme.ink : theme.colourOf(series), globalAlpha: caps.length > 0 ? 1 : 0.25});
    ctx.beginPath();
    for (const [from, to] of [[[low, 0], [high, 0]], ...caps]) {
      ctx.moveTo(...place(...from));
      ctx.lineTo(...place(...to));
    }
    ctx.stroke();
  });
  ctx.restore();
}

function tooltipOf(view, width) {
  const pointOf = (item) => item.dataset.series.points[item.dataIndex];
  const fitted = (lines) => lines.filter(Boolean).flatMap((line) => inLines(line, Math.min(width * 0.5, 360)));
  return {
    padding: 8,
    displayColors: false,
    filter: (_, index) => index < 3,
    callbacks: {
      title: ([item]) => (item ? fitted([pointOf(item).label, placeText(view, pointOf(item))]) : ''),
      label: (item) => fitted([item.dataset.label, ...valueLines(view, pointOf(item))]),
    },
  };
}

function plotHeight(view, width) {
  if (hasBars(view)) return layOutBars(view, width).height + (view.axisTitle ? 52 : 30);
  return Math.round(Math.min(Math.max(width * 0.42, 300), 400));
}

// As near to `wanted` device pixels for each CSS pixel as a canvas allows.
function pixelRatio(width, height, wanted) {
  return Math.min(wanted, canvasLimits.side / height, Math.sqrt(canvasLimits.area / (width * height)));
}

function drawChart(view, width, height, theme, ratio) {
  const config = hasBars(view) ? barsConfig(view, width, theme) : curvesConfig(view, width, height, theme);
  Object.assign(config.options, {animation: false, responsive: false, devicePixelRatio: ratio,
    plugins: {legend: {display: false}, tooltip: tooltipOf(view, width)}});
  config.plugins.unshift({id: 'whiskers', afterDatasetsDraw: (chart) => drawWhiskers(chart, view, theme)});
  return new Chart(Object.assign(document.createElement('canvas'), {width, height}), config);
}

// The sample of a series in a legend, 24 pixels wide.
function drawSample(ctx, view, series, x, y, theme) {
  ctx.save();
  Object.assign(ctx, {fillStyle: theme.colourOf(series), strokeStyle: theme.colourOf(series), lineWidth: 2});
  if (hasBars(view)) {
    ctx.fillRect(x + 4, y - 5, 18, 10);
  } else {
    if (!series.joined) ctx.fillStyle = 'transparent';
    Chart.helpers.drawPoint(ctx, {pointStyle: markerOf(series), radius: series.joined ? 3 : 4, borderWidth: 2}, x + 12, y);
    ctx.setLineDash(dashOf(series));
    if (series.joined) ctx.stroke(new Path2D(`M${x} ${y}h24`));
  }
  ctx.restore();
}
