#include "ui/desktop/form/row_view.h"

#include "services/core/text.h"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace hpcdeck::desktop {
namespace {

using ViewKind = forms::FormRow::Kind;

constexpr int labelWidth = 230;
constexpr int editorWidth = 300;
constexpr int cellWidth = 140;
constexpr qsizetype longestHelp = 400;

int widthOfCell(forms::FormRow::Width width)
{
    switch (width) {
    case forms::FormRow::Width::Narrow: return cellWidth - 2 * margin;
    case forms::FormRow::Width::Wide: return 2 * cellWidth - margin;
    case forms::FormRow::Width::Usual: break;
    }
    return cellWidth;
}

} // namespace

RowView::RowView(forms::ClusterForm& form, const forms::FormRow& row,
                 std::function<void(const QString&)> added)
    : m_form(form), m_row(row), m_added(std::move(added)), m_note(new Text({}, "muted"))
{
    m_note->setObjectName(row.id + " note");
    QHBoxLayout* layout = desktop::row({}, near);
    layout->addWidget(makeLabel(), 0, Qt::AlignTop);
    if (row.kind != ViewKind::Section) {
        layout->addWidget(row.kind == ViewKind::Add ? makeAdder() : makeEditors(), 0, Qt::AlignTop);
    }
    if (row.kind != ViewKind::Section && row.kind != ViewKind::Add && row.kind != ViewKind::Titles) {
        auto* more = new QToolButton;
        more->setText("⋯");
        more->setObjectName(row.id + " menu");
        more->setAccessibleName("More for " + row.id);
        more->setFixedSize(margin + tight, margin + tight);
        connect(more, &QToolButton::clicked, this, [this, more] { showMenu(more); });
        m_controls << more;
        layout->addWidget(more, 0, Qt::AlignTop);
    }
    layOut(layout, m_note, labelWidth + near);
}

QWidget* RowView::makeLabel()
{
    const int indent = std::min(m_row.depth, 6) * apart;
    const QString text = printable(m_row.kind == ViewKind::Add ? QString() : m_row.label);
    const QString fitted = fontMetrics().elidedText(text, Qt::ElideMiddle, labelWidth - indent - margin);
    QWidget* label = nullptr;
    if (m_row.kind == ViewKind::Group || m_row.kind == ViewKind::Section) {
        m_opener = new QToolButton;
        m_controls << m_opener;
        label = m_opener;
        m_opener->setText(QString(m_row.kind == ViewKind::Section ? text : fitted).replace('&', "&&"));
        m_opener->setObjectName(m_row.id);
        m_opener->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        m_opener->setIconSize({near + tight, near + tight});
        m_opener->setProperty("role", m_row.kind == ViewKind::Section ? "heading" : "");
        connect(m_opener, &QToolButton::clicked, this, [this] { m_form.toggle(forms::FormRow(m_row)); });
    } else {
        label = new Text(fitted, "", false);
        label->setContentsMargins(apart + tight, 0, 0, 0);
    }
    label->setFixedHeight(m_row.kind == ViewKind::Titles ? apart : margin + tight);
    label->setToolTip(m_row.kind == ViewKind::Section ? QString()
                                                      : Qt::convertFromPlainText(printable(m_row.id)));
    QHBoxLayout* layout = row({label, Stretch()});
    QWidget* holder = box(layout);
    layout->setContentsMargins(indent, 0, 0, 0);
    if (m_row.kind != ViewKind::Section) {
        holder->setFixedWidth(labelWidth);
    }
    return holder;
}

QWidget* RowView::makeEditors()
{
    QHBoxLayout* layout = row({}, tight);
    for (qsizetype index = 0; index < m_row.widths.size(); ++index) {
        auto* heading = new Text(m_row.choices[index], "muted", false);
        heading->setFixedWidth(widthOfCell(m_row.widths[index]));
        layout->addWidget(heading);
    }
    const bool isValue = m_row.kind != ViewKind::Group && m_row.kind != ViewKind::Titles;
    for (const forms::FormRow& value : isValue ? QList{m_row} : m_row.cells) {
        ValueEditor* editor = m_editors.emplace_back(new ValueEditor(m_form, value));
        editor->setFixedWidth(isValue ? editorWidth : widthOfCell(value.width));
        layout->addWidget(editor);
        m_controls << editor->focusProxy();
    }
    if (layout->isEmpty() && m_row.kind == ViewKind::Group && m_row.cells.isEmpty()) {
        m_summary = new Text({}, "muted", false);
        layout->addWidget(m_summary);
        m_summary->setFixedSize(editorWidth, margin + tight);
        m_summary->setContentsMargins(near + 2, 0, 0, 0);
    }
    return box(layout);
}

QWidget* RowView::makeAdder()
{
    auto* key = new QLineEdit;
    const auto add = [this, key] {
        if (const QString id = m_form.add(forms::FormRow(m_row), key->text()); !id.isEmpty()) {
            key->clear();
            m_added(id);
        }
    };
    QPushButton* go = button("Add", add);
    go->setObjectName(m_row.id);
    go->setAccessibleName("Add to " + m_row.path.join('.'));
    key->setObjectName(m_row.id + " key");
    key->setAccessibleName(m_row.placeholder);
    key->setPlaceholderText(m_row.placeholder);
    connect(key, &QLineEdit::returnPressed, this, add);
    QWidget* adder = box(m_row.placeholder.isEmpty() ? row({key, go, Stretch()}) : row({key, go}, tight));
    key->setHidden(m_row.placeholder.isEmpty());
    adder->setFixedWidth(editorWidth);
    m_controls << key << go;
    return adder;
}

void RowView::showMenu(QWidget* under)
{
    // The row may be gone by the time that the menu's choice has been carried out.
    auto* menu = new QMenu(window());
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const forms::Verb verb : std::as_const(m_row.verbs)) {
        menu->addAction(forms::titleOf(verb), &m_form,
                        [&form = m_form, row = m_row, verb] { form.apply(row, verb); });
    }
    if (m_row.kind == ViewKind::Secret) {
        menu->addAction("Read from a file…", &m_form, [&form = m_form, row = m_row, over = window()] {
            const QString path = QFileDialog::getOpenFileName(over, "Put a file's content in Vault");
            if (!path.isEmpty()) {
                form.readSecret(row, path);
            }
        });
    }
    menu->popup(under->mapToGlobal(QPoint(0, under->height())));
}

bool RowView::fits(const forms::FormRow& row) const
{
    const auto same = [](const forms::FormRow& a, const forms::FormRow& b) {
        return a.id == b.id && a.kind == b.kind && a.choices == b.choices && a.notes == b.notes &&
               a.label == b.label;
    };
    return same(row, m_row) &&
           std::equal(row.cells.begin(), row.cells.end(), m_row.cells.begin(), m_row.cells.end(), same);
}

void RowView::present(const forms::FormRow& row, const QString& problem)
{
    const bool turned = std::exchange(m_row, row).open != row.open;
    for (qsizetype index = 0; index < m_editors.size(); ++index) {
        m_editors[index]->present(row.cells.value(index, row), problem);
    }
    if (m_opener != nullptr && (turned || m_opener->icon().isNull())) {
        m_opener->setIcon(QIcon(row.open ? ":/icons/down.svg" : ":/icons/right.svg"));
        m_opener->setAccessibleDescription(row.open ? "open" : "closed");
    }
    if (m_summary != nullptr) {
        m_summary->put(row.placeholder);
    }
    m_problem = problem;
    showNote();
}

// Long help is cut short, but on the row that has the keyboard's focus.
void RowView::showNote()
{
    const QString help = m_row.help.simplified();
    const bool isLong = help.size() > longestHelp && !isAncestorOf(QApplication::focusWidget());
    const QString shortHelp = isLong ? help.left(help.lastIndexOf(' ', longestHelp)) + " …" : help;
    m_note->put(m_problem.isEmpty() ? shortHelp : m_problem);
    m_note->setToolTip(isLong || !m_problem.isEmpty()
                           ? Qt::convertFromPlainText(prose(printableLines(m_row.help)), Qt::WhiteSpaceNormal)
                           : QString());
    setRole(m_note, "role", m_problem.isEmpty() ? "muted" : "problem");
}

} // namespace hpcdeck::desktop
