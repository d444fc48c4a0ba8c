#pragma once

#include "models/tables/table.h"

#include <QColor>
#include <QIcon>

namespace hpcdeck::desktop {

// The one spacing scale.
constexpr int tight = 4;
constexpr int near = 8;
constexpr int apart = 16;
constexpr int margin = 24;

// "light", "dark", or anything else for the desktop's own.
void applyTheme(const QString& theme);

QColor colourOf(tables::Tone tone);
QColor lineColour();
// `share` of the way from `from` to `to`.
QColor blend(const QColor& from, const QColor& to, double share);

// Each tone has a shape too, so that colour is never the only sign.
void paintMark(QPainter& painter, const QPointF& centre, tables::Tone tone);
QIcon markIcon(tables::Tone tone);

} // namespace hpcdeck::desktop
