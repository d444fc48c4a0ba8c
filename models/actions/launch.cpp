#include "models/actions/launch.h"

#include "services/core/paths.h"
#include "services/core/text.h"
#include <QDir>

namespace hpcdeck::actions {
namespace {

tasks::Task::Spec specWithForm(fleet::Fleet& fleet, const QString& subject, const QString& title,
                               const QStringList& claims, const FormWorkflow& workflow)
{
    const auto filled = std::make_shared<Answer>();
    const auto work = [&services = fleet.services(), workflow, filled](Progress& progress) {
        return workflow(*filled, services, progress);
    };
    const auto take = [filled](Answer answer) { *filled = std::move(answer); };
    return {.subject = subject, .title = title, .claims = claims, .work = work, .takeValues = take};
}

} // namespace

QString deploymentClaim(const QString& cluster)
{
    return "deployment of " + cluster;
}

tasks::Task* launch(fleet::Fleet& fleet, const QString& subject, const QString& title,
                    const QStringList& claims, const Workflow& workflow)
{
    const auto work = [&services = fleet.services(), workflow](Progress& progress) {
        return workflow(services, progress);
    };
    return fleet.tasks().add({subject, title, claims, work});
}

tasks::Task* operate(fleet::Fleet& fleet, const QString& cluster, const QString& title,
                     const Workflow& workflow)
{
    return launch(fleet, cluster, title, {deploymentClaim(cluster)}, workflow);
}

tasks::Task* launchForm(fleet::Fleet& fleet, const QString& subject, const QStringList& claims, Question form,
                        const FormWorkflow& workflow)
{
    tasks::Task::Spec spec = specWithForm(fleet, subject, form.title, claims, workflow);
    form.kind = Question::Kind::Form;
    spec.form = form;
    return fleet.tasks().add(spec);
}

tasks::Task* launchForm(fleet::Fleet& fleet, const QString& subject, const QString& title,
                        const QStringList& claims, const std::function<Form(Progress&)>& makeForm,
                        const FormWorkflow& workflow)
{
    tasks::Task::Spec spec = specWithForm(fleet, subject, title, claims, workflow);
    spec.makeForm = [title, makeForm](Progress& progress) {
        return Question{.kind = Question::Kind::Form, .title = title, .form = makeForm(progress)};
    };
    return fleet.tasks().add(spec);
}

QString typedPath(const QString& text)
{
    return QDir::home().absoluteFilePath(paths::expanded(text));
}

Result report(const QList<Finding>& findings, const QString& allClear)
{
    return {findings.isEmpty() ? allClear : "The check has " + counted(findings.size(), "finding") + '.',
            findings};
}

} // namespace hpcdeck::actions
