#include "ui/desktop/widgets/option_bar.h"

#include "ui/desktop/widgets/parts.h"

#include <QLineEdit>

namespace hpcdeck::desktop {

OptionBar::OptionBar(tables::LiveTable& table) : m_table(table)
{
    QHBoxLayout* line = row({});
    for (const tables::TableOption& option : table.spec().options) {
        auto* choice = m_boxes[option.name] = new QComboBox;
        choice->setObjectName(option.name);
        choice->setAccessibleName(option.label);
        choice->setToolTip(option.help);
        choice->addItems(option.choices);
        const auto take = [this, choice, name = option.name] { setOptions({{name, choice->currentText()}}); };
        connect(choice, &QComboBox::activated, this, take);
        if (option.takesAnyText) {
            choice->setEditable(true);
            choice->setInsertPolicy(QComboBox::NoInsert);
            choice->setCompleter(nullptr);
            choice->setMinimumContentsLength(11);
            choice->lineEdit()->setAccessibleName(option.label);
            connect(choice->lineEdit(), &QLineEdit::editingFinished, this, take);
        }
        line->addWidget(new Text(option.label, "", false));
        line->addWidget(choice);
        line->addSpacing(near);
    }
    m_period = new Text({}, "muted");
    m_period->setObjectName("period");
    line->addStretch(1);
    QVBoxLayout* lines = column({});
    lines->addLayout(line);
    lines->addWidget(m_period);
    setLayout(lines);
    if (m_boxes.isEmpty()) {
        hide();
    }
}

void OptionBar::showPeriod()
{
    m_period->put(m_table.period());
}

void OptionBar::setOptions(const tables::Options& options)
{
    m_table.setOptions(options);
    for (auto it = m_boxes.cbegin(); it != m_boxes.cend(); ++it) {
        it.value()->setCurrentText(m_table.options()[it.key()]);
    }
}

} // namespace hpcdeck::desktop
