#include "ui/terminal/form_view.h"

#include "models/actions/launch.h"
#include "models/details/question_details.h"
#include "services/core/text.h"
#include "ui/terminal/deck.h"
#include <QDir>

namespace hpcdeck::terminal {
namespace {

bool isPathField(const FormField& field)
{
    return field.kind == FormField::Kind::File || field.kind == FormField::Kind::NewFile ||
           field.kind == FormField::Kind::Folder;
}

} // namespace

void FormView::follow(tasks::OpenForm& form)
{
    if (std::exchange(m_form, &form) == &form) {
        return;
    }
    m_editors.clear();
    m_current = 0;
    m_scroll = {};
    for (const FormField& field : form.fields()) {
        m_current = form.problem(field.name).isEmpty() ? m_current : m_editors.size();
        m_editors << LineEditor(field.value, field.isMasked());
    }
    QObject::connect(&form, &tasks::OpenForm::changed, &m_deck, &Deck::update);
}

paint::Element FormView::drawValue(qsizetype index, int width) const
{
    using namespace paint;
    const FormField& field = m_form->fields()[index];
    const QString& typed = m_editors[index].text();
    if (field.kind == FormField::Kind::Switch) {
        return words(field.value.isEmpty() ? "[ ]" : "[x]");
    }
    if (field.kind == FormField::Kind::Choice) {
        return words(fitted("< " + field.value + " >", width));
    }
    if (index == m_current) {
        return m_editors[index].draw(width);
    }
    if (typed.isEmpty()) {
        return words(fitted(field.example.isEmpty() ? "" : "e.g. " + field.example, width),
                     tables::Tone::Muted);
    }
    return words(fitted(field.isMasked() ? "(typed)" : typed, width));
}

paint::Element FormView::draw(tasks::Prompt& prompt, QSize size)
{
    using namespace paint;
    follow(*prompt.form());
    const int width = size.width() - 1;
    int labels = 0;
    for (const FormField& field : m_form->fields()) {
        labels = std::max(labels, std::min(widthOf(field.label) + 5, width / 2));
    }

    Elements lines = wrapped(prose(m_form->problem()), width, tables::Tone::Bad, 1);
    int first = 0;
    int last = 0;
    for (qsizetype index = 0; index < m_editors.size(); ++index) {
        const FormField& field = m_form->fields()[index];
        const bool isCurrent = index == m_current;
        const Element label = isCurrent ? strong(fitted(" > " + field.label, labels), tables::Tone::Busy)
                                        : words(fitted("   " + field.label, labels));
        first = isCurrent ? static_cast<int>(lines.size()) : first;
        lines.push_back(m_deck.clicks().onAny(ftxui::hbox({label, drawValue(index, width - labels)}),
                                              [this, index] { m_current = index; }));
        if (const QString problem = m_form->problem(field.name); !problem.isEmpty()) {
            lines << wrapped(markOf(tables::Tone::Bad) + ' ' + prose(problem.simplified()), width,
                             tables::Tone::Bad, labels);
        } else if (isCurrent) {
            lines << wrapped(prose(field.help), width, tables::Tone::Muted, labels);
        }
        last = isCurrent ? static_cast<int>(lines.size()) - 1 : last;
    }
    lines.push_back(words({}));
    lines << wrapped(m_form->missing(), width, tables::Tone::Muted, 1)
          << wrapped(prose(m_form->impact().warnings.join('\n')), width, tables::Tone::Warning, 1)
          << wrapped(prose(m_form->impact().sentences.join('\n')), width, tables::Tone::Plain, 1);
    m_scroll.reveal(first, last, static_cast<int>(lines.size()), size.height());
    return m_scroll.window(lines, size.height());
}

QList<Binding> FormView::bindings(const Question& question) const
{
    const FormField field = question.form.fields.value(m_current);
    const bool isChosen = field.kind == FormField::Kind::Switch || field.kind == FormField::Kind::Choice;
    return {{"enter", details::verbOf(question).toLower()},
            {"esc", "cancel"},
            {"tab", "next field", {}, question.form.fields.size() > 1},
            {isChosen ? "space" : "ctrl-u", isChosen ? "change" : "clear"},
            {"ctrl-o", "complete", {}, isPathField(field) || (!isChosen && !field.choices.isEmpty())}};
}

void FormView::take(const Key& key, tasks::Prompt& prompt, bool isReady)
{
    follow(*prompt.form());
    const bool canAnswer = isReady || m_form->isEdited();
    if (key.name == "esc" && canAnswer) {
        m_editors.clear();
        prompt.answer({});
    } else if (key.name == "enter" && canAnswer && m_form->canBeSent()) {
        m_editors.clear();
        prompt.answer(m_form->answer());
    } else if (key.name == "tab" || key.name == "down" || key.name == "enter") {
        m_current = (m_current + 1) % m_editors.size();
    } else if (key.name == "backtab" || key.name == "up") {
        m_current = (m_current + m_editors.size() - 1) % m_editors.size();
    } else if (key.name == "ctrl-o") {
        complete();
    } else {
        edit(key);
    }
}

void FormView::edit(const Key& key)
{
    const FormField field = m_form->fields()[m_current];
    const bool changesChoice = key.name == "space" || key.name == "left" || key.name == "right";
    if (field.kind == FormField::Kind::Switch) {
        if (changesChoice) {
            m_form->setText(field.name, field.value.isEmpty() ? "true" : "");
        }
    } else if (field.kind == FormField::Kind::Choice) {
        if (changesChoice) {
            const qsizetype step = key.name == "left" ? field.choices.size() - 1 : 1;
            m_form->setText(
                field.name,
                field.choices[(field.choices.indexOf(field.value) + step) % field.choices.size()]);
        }
    } else if (m_editors[m_current].take(key)) {
        m_form->setText(field.name, m_editors[m_current].text());
    }
}

// As a shell does: as far as all that fit agree, and those are listed.
void FormView::complete()
{
    const FormField field = m_form->fields()[m_current];
    const QString start = field.value.section(isPathField(field) ? '/' : ',', -1);
    const QString before = field.value.chopped(start.size());
    const auto list = [field, before] {
        QStringList names = field.choices;
        for (const QFileInfo& entry :
             isPathField(field) ? QDir(actions::typedPath(before))
                                      .entryInfoList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot)
                                : QFileInfoList()) {
            names << entry.fileName() + (entry.isDir() ? "/" : "");
        }
        return names;
    };
    const auto take = [this, form = m_form, field, start, before, index = m_current](QStringList names) {
        names.removeIf([&](const QString& name) { return !name.startsWith(start); });
        if (form != m_form || m_editors.isEmpty() || form->fields()[index].value != field.value) {
            return;
        }
        QString common = names.value(0, start);
        for (const QString& name : std::as_const(names)) {
            while (!name.startsWith(common)) {
                common.chop(1);
            }
        }
        m_editors[index] = LineEditor(before + common);
        form->setText(field.name, before + common);
        m_deck.say(names.size() == 1 ? QString() : printable(names.mid(0, 40).join("  ")));
    };
    tasks::inBackground(&m_lifetime, list, take);
}

} // namespace hpcdeck::terminal
