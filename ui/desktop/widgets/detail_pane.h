#pragma once

#include "models/details/section.h"

#include <QTextEdit>

namespace hpcdeck::desktop {

// Titled groups of names and values, which can be selected and copied.
class DetailPane : public QTextEdit {
public:
    explicit DetailPane(const QString& name);
    // It keeps its scroll position, and the selection too where nothing has changed.
    void setDetails(const QString& title, const QList<details::DetailSection>& sections,
                    const QString& note = {});

private:
    QString m_html;
};

} // namespace hpcdeck::desktop
