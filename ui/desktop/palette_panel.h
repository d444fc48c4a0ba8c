#pragma once

#include "models/search/palette.h"
#include "ui/desktop/widgets/parts.h"

#include <QLineEdit>
#include <QListWidget>

namespace hpcdeck::desktop {

// The command palette, which lies over the window until something is chosen. It deletes itself.
class PalettePanel : public QWidget {
public:
    PalettePanel(QWidget& window, fleet::Fleet& fleet, const QString& cluster);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* /*event*/) override { dismiss(); }

    bool takeKey(QKeyEvent& key);
    void showMatches();
    void choose(int row);
    void dismiss();

    search::Palette m_palette;
    QPointer<QWidget> m_focusBefore;
    QLineEdit* m_typed;
    QListWidget* m_list;
    Text* m_hint;
};

} // namespace hpcdeck::desktop
