#include "ui/desktop/cluster/top_users.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/links.h"

namespace hpcdeck::desktop {

TopUsers::TopUsers() : m_none(new Text("No job is running.", "muted"))
{
    setObjectName("top users");
    QVBoxLayout* layout = column({new Text("Top users", "strong"), m_none}, 2);
    for (qsizetype index = 0; index < details::mostTopUsers; ++index) {
        Line line{nullptr,
                  button(
                      {}, [this, index] { openLink(this, m_users[index].link); }, "link"),
                  new Text({}, "muted", false), new QProgressBar};
        line.name->setObjectName(QString("top user %1").arg(index + 1));
        line.share->setTextVisible(false);
        line.whole = box(column({row({line.name, Stretch(), line.amount}), line.share}, 0));
        layout->addWidget(line.whole);
        m_lines << line;
    }
    layout->addStretch(1);
    setLayout(layout);
    setUsers({});
}

void TopUsers::setUsers(const QList<details::Figure>& users)
{
    m_users = users;
    m_none->setVisible(users.isEmpty());
    for (qsizetype index = 0; index < m_lines.size(); ++index) {
        const details::Figure user = users.value(index);
        const Line& line = m_lines[index];
        line.whole->setVisible(index < users.size());
        line.name->setText(
            fontMetrics().elidedText(printable(user.title), Qt::ElideRight, 100).replace('&', "&&"));
        line.amount->put(user.value);
        line.share->setValue(qRound(100 * user.share.value_or(0)));
    }
}

} // namespace hpcdeck::desktop
