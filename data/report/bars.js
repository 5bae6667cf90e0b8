// Bar charts. Their vertical axis counts pixels, so that names can stand beside the bars or above them, and are never cut.

const barPitch = 18;
// With more series than this, colours no longer tell them apart, and each bar has its name.
const mostInLegend = 6;

const namesEachBar = (view) => hasBars(view) && view.series.length > mostInLegend;

// Where each name and each bar goes.
function layOutBars(view, width) {
  const rows = view.rows.map((name) => ({name, bars: []}));
  for (const series of view.series) {
    for (const point of [...series.points, ...series.failures]) rows[point.x].bars.push({name: seriesName(series), point});
  }
  const filled = rows.filter((row) => row.bars.length > 0);
  const eachNamed = namesEachBar(view);
  const beside = eachNamed ? view.series.map(seriesName) : filled.map((row) => row.name);
  const gutter = width < 600 ? 0 : Math.ceil(Math.min(greatest(beside.map(widthOf)), width * 0.42)) + 14;
  const layout = {gutter, texts: [], centres: new Map(), height: 0};

  const write = (lines, top, isHeading) => layout.texts.push(...lines.map((text, i) => ({text, y: top + (i + 0.5) * lineHeight, isHeading})));
  const writeAbove = (name, isHeading) => {
    const lines = inLines(name, isHeading ? width * 0.85 : width - 12);
    write(lines, layout.height, isHeading);
    layout.height += lines.length * lineHeight + (isHeading ? 4 : 0);
  };
  const place = (name, bars) => {
    if (gutter === 0) writeAbove(name, false);
    const lines = gutter === 0 ? [] : inLines(name, gutter - 12);
    const height = Math.max(bars.length * barPitch, lines.length * lineHeight + 3);
    write(lines, layout.height + (height - lines.length * lineHeight) / 2, false);
    bars.forEach(({point}, i) => layout.centres.set(point, layout.height + height / 2 + (i + 0.5 - bars.length / 2) * barPitch));
    layout.height += height + (gutter === 0 ? 3 : 0);
  };
  for (const row of filled) {
    layout.height += 6;
    if (eachNamed) {
      writeAbove(row.name, true);
      for (const bar of row.bars) place(bar.name, [bar]);
    } else {
      place(row.name, row.bars);
    }
    layout.height += 6;
  }
  return layout;
}

function barsConfig(view, width, theme) {
  const layout = layOutBars(view, width);
  const format = view.baselineName || isOfRatios(view) ? timesText : figureText;
  const valueText = (point) => format(point.y) + (point.label ? ` (${point.label})` : '');
  const right = greatest(pointsOf(view).map((point) => widthOf(valueText(point)))) + 8;
  const words = {
    id: 'words',
    afterDatasetsDraw(chart) {
      const {ctx, scales} = chart;
      for (const {text, y, isHeading} of layout.texts) {
        writeOver(ctx, text, 0, scales.y.getPixelForValue(y), theme, isHeading ? `600 ${chartFont}` : chartFont);
      }
      eachMark(chart, (mark, point) => {
        const end = scales.x.getPixelForValue(point.interval?.[1] ?? point.y);
        writeOver(ctx, valueText(point), Math.max(end, mark.base) + 5, mark.y, theme);
      });
      for (const series of view.series) {
        for (const failure of series.failures) {
          const [x, y] = [chart.chartArea.left + 4, scales.y.getPixelForValue(layout.centres.get(failure))];
          writeOver(ctx, '✕', x, y, {...theme, ink: theme.colourOf(series)}, `600 ${chartFont}`);
          writeOver(ctx, failure.label, x + 16, y, {...theme, ink: theme.bad}, `600 ${chartFont}`);
        }
      }
    },
  };
  return {
    type: 'bar',
    data: {
      datasets: view.series.map((series) => ({
        label: seriesName(series), series, data: series.points.map((point) => ({x: point.y, y: layout.centres.get(point)})),
        backgroundColor: series.points.map((point) => theme.colourOf(series) + (point.label ? '80' : '')),
        base: view.base ?? undefined, barThickness: barPitch - 4, borderRadius: 2, grouped: false,
      })),
    },
    options: {
      indexAxis: 'y',
      interaction: {mode: 'nearest', axis: 'y', intersect: false},
      layout: {padding: {left: layout.gutter, right}},
      scales: {
        x: valueAxis(view, width - layout.gutter - right, theme),
        y: {type: 'linear', display: false, reverse: true, offset: false, min: 0, max: layout.height},
      },
    },
    plugins: [words],
  };
}
