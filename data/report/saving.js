// Saves a chart as the reader sees it: as a picture that stands by itself, or as CSV.

const picture = {width: 960, margin: 28, pixelRatio: 2.5};

const fileName = (title) => title.replace(/[^\p{L}\p{N}._=]+/gu, '-').replace(/^[-.]+|-+$/g, '').slice(0, 100) || 'chart';

function download(blob, view, extension) {
  const name = fileName(view.title);
  const link = Object.assign(document.createElement('a'), {href: URL.createObjectURL(blob), download: `${name}.${extension}`});
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// A spreadsheet takes text that begins with one of these signs for a formula, unless an apostrophe comes first.
function csvField(field) {
  if (typeof field !== 'string') return field ?? '';
  const text = field.replace(/^(?=\s*[=+\-@])/, '\'');
  return /[,;"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(view) {
  const heading = ['series', hasBars(view) ? 'case' : view.xLabel || 'x', 'label', 'value', 'low', 'high', 'unit', 'baseline', 'ratio'];
  const rows = view.series.flatMap((series) => [...series.points, ...series.failures].sort((a, b) => a.x - b.x).map(({x, y, label, measured}) => [
    seriesName(series), (hasBars(view) ? view.rows : view.xNames)[x] ?? x, label, measured?.y, measured?.interval?.[0], measured?.interval?.[1],
    measured && (quantities[measured.quantity].unit || view.measuredLabel), view.baselineName, view.baselineName && y]));
  download(new Blob([heading, ...rows].map((row) => `${row.map(csvField).join(',')}\n`), {type: 'text/csv'}), view, 'csv');
}

// The title, legend, plot and source, each as a function that paints it, and the height of them all.
function layOutPicture(view, plot, theme) {
  const painters = [];
  let top = 0;
  const write = (text, size, weight, colour) => {
    for (const line of inLines(text, plot.width * 12 / size / (weight > 400 ? 1.2 : 1))) {
      const y = top + size * 0.7;
      painters.push((ctx) => writeOver(ctx, line, 0, y, {...theme, ink: colour}, `${weight} ${size}px ${fontFamily}`));
      top += size * 1.4;
    }
  };
  write(view.title, 20, 600, theme.ink);
  if (view.subtitle !== view.axisTitle) write(view.subtitle, 13, 400, theme.dim);
  top += 10;
  let left = 0;
  for (const series of namesEachBar(view) ? [] : view.series.filter((one) => one.name)) {
    const lines = inLines(series.name, plot.width - 30);
    if (left > 0 && left + 30 + widthOf(series.name) > plot.width) [left, top] = [0, top + 20];
    const [x, y] = [left, top + 10];
    painters.push((ctx) => {
      drawSample(ctx, view, series, x, y, theme);
      lines.forEach((line, i) => writeOver(ctx, line, x + 30, y + i * lineHeight, theme));
    });
    [left, top] = [left + 48 + widthOf(series.name), top + (lines.length - 1) * lineHeight];
  }
  const plotTop = top + (left > 0 ? 28 : 0);
  painters.push((ctx) => ctx.drawImage(plot.canvas, 0, plotTop, plot.width, plot.height));
  top = plotTop + plot.height + 8;
  if (pointsOf(view).some((point) => point.interval)) write('Whiskers show the interval of each value.', 11, 400, theme.dim);
  if (hasBars(view) && pointsOf(view).some((point) => point.label)) write('A pale bar, marked like 3/4, rests on that many of its cases.', 11, 400, theme.dim);
  write(document.title.includes('clgauge') ? document.title : `clgauge: ${document.title}`, 11, 400, theme.dim);
  return {painters, height: top};
}

function savePicture(shown) {
  const view = {...shown, axisTitle: shown.valueLabel};
  const theme = paperTheme();
  const width = picture.width - 2 * picture.margin;
  const inner = plotHeight(view, width);
  const ratio = pixelRatio(picture.width, inner + 600, picture.pixelRatio);
  const plot = drawChart(view, width, inner, theme, ratio);
  const {painters, height} = layOutPicture(view, plot, theme);
  const canvas = Object.assign(document.createElement('canvas'), {width: picture.width * ratio, height: (height + 2 * picture.margin) * ratio});
  const ctx = canvas.getContext('2d');
  ctx.fillStyle = theme.paper;
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.setTransform(ratio, 0, 0, ratio, Math.round(picture.margin * ratio), Math.round(picture.margin * ratio));
  for (const paint of painters) paint(ctx);
  plot.destroy();
  canvas.toBlob((blob) => download(blob, view, 'png'));
}
