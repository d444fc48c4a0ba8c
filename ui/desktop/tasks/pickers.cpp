#include "ui/desktop/tasks/pickers.h"

#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "ui/desktop/widgets/links.h"
#include <QCalendarWidget>
#include <QFileDialog>
#include <QListView>
#include <QMenu>
#include <QStringListModel>
#include <QWidgetAction>

namespace hpcdeck::desktop {
namespace {

void popUpBelow(QLineEdit* line, QWidget* content)
{
    popUp(line, line->mapToGlobal(line->rect().bottomLeft()), [content](QMenu& menu) {
        auto* holder = new QWidgetAction(&menu);
        holder->setDefaultWidget(content);
        menu.addAction(holder);
    });
    content->setFocus();
}

void pickPath(const FormField& field, QLineEdit* line)
{
    QString path;
    if (field.kind == FormField::Kind::NewFile) {
        // The task asks by itself before it replaces a file.
        path = QFileDialog::getSaveFileName(line, field.label, QDir::homePath(), {}, nullptr,
                                            QFileDialog::DontConfirmOverwrite);
    } else if (field.kind == FormField::Kind::Folder) {
        path = QFileDialog::getExistingDirectory(line, field.label, QDir::homePath());
    } else {
        path = QFileDialog::getOpenFileName(line, field.label, QDir::homePath());
    }
    if (!path.isEmpty()) {
        line->setText(path);
    }
}

void pickDay(QLineEdit* line)
{
    auto* calendar = new QCalendarWidget;
    calendar->setObjectName("calendar");
    calendar->setMinimumDate(QDate::currentDate());
    calendar->setVerticalHeaderFormat(QCalendarWidget::NoVerticalHeader);
    const auto take = [line, calendar](QDate day) {
        const QTime typed = QTime::fromString(line->text().section(' ', -1), "H:mm");
        line->setText(day.toString(Qt::ISODate) + ' ' +
                      (typed.isValid() ? typed : QTime(8, 0)).toString("HH:mm"));
        calendar->window()->close();
    };
    QObject::connect(calendar, &QCalendarWidget::clicked, line, take);
    QObject::connect(calendar, &QCalendarWidget::activated, line, take);
    popUpBelow(line, calendar);
}

void pickNames(const FormField& field, QLineEdit* line)
{
    auto* list = new QListView;
    list->setObjectName("picker list");
    list->setAccessibleName(field.label);
    list->setModel(new QStringListModel(field.choices, list));
    list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    list->setSelectionMode(QAbstractItemView::MultiSelection);
    list->setUniformItemSizes(true);
    list->setFixedWidth(line->width());

    const QStringList typed = slurm::hostsIn(line->text());
    QSet<QString> unlisted(typed.begin(), typed.end());
    QItemSelection selection;
    for (int row = 0; row < field.choices.size(); ++row) {
        if (const int first = row; unlisted.remove(field.choices[row])) {
            while (row + 1 < field.choices.size() && unlisted.remove(field.choices[row + 1])) {
                ++row;
            }
            selection.select(list->model()->index(first, 0), list->model()->index(row, 0));
        }
    }
    list->selectionModel()->select(selection, QItemSelectionModel::Select);

    QObject::connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, line, [=] {
        QStringList names = unlisted.values();
        for (const QModelIndex& index : list->selectionModel()->selectedIndexes()) {
            names << field.choices[index.row()];
        }
        std::ranges::sort(names,
                          [](const QString& a, const QString& b) { return compareNaturally(a, b) < 0; });
        line->setText(field.kind == FormField::Kind::Nodes ? slurm::foldHostList(names) : names.join(','));
    });
    popUpBelow(line, list);
}

} // namespace

QPushButton* pickerFor(const FormField& field, QLineEdit* line)
{
    using enum FormField::Kind;
    std::function<void()> pick;
    if (field.kind == File || field.kind == NewFile || field.kind == Folder) {
        pick = [field, line] { pickPath(field, line); };
    } else if (field.kind == Time) {
        pick = [line] { pickDay(line); };
    } else if ((field.kind == Nodes || field.kind == Users) && !field.choices.isEmpty()) {
        pick = [field, line] { pickNames(field, line); };
    } else {
        return nullptr;
    }
    QPushButton* made = button("Choose…", pick);
    made->setObjectName("choose " + field.name);
    made->setAccessibleName("Choose: " + field.label);
    return made;
}

} // namespace hpcdeck::desktop
