#pragma once

#include "models/details/section.h"

#include <QTextBrowser>

namespace hpcdeck::desktop {

// Titled groups of names and values, which can be selected and copied. Some values are links.
class DetailPane : public QTextBrowser {
public:
    explicit DetailPane(const QString& name);
    // It keeps its scroll position, and the selection too where nothing has changed.
    void setDetails(const QString& title, const QList<details::DetailSection>& sections,
                    const QString& note = {});

private:
    QString m_html;
    QList<tables::Link> m_links;
};

} // namespace hpcdeck::desktop
