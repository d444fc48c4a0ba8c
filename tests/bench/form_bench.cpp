#include "form_bench.h"
#include "measure.h"

#include "services/core/text.h"
#include "services/tofu/tofu.h"
#include "tests/support/sandbox.h"
#include "ui/desktop/form/form_view.h"
#include "ui/desktop/widgets/look.h"

#include <QApplication>
#include <QScrollArea>

namespace hpcdeck {

void benchForm()
{
    const Sandbox box;
    const QStringList types{"string", "number", "bool", "map(string)",
                            "list(object({ name = string, size = optional(number, 1) }))"};
    QString variables;
    for (int index = 0; index < 94; ++index) {
        variables +=
            QString("variable \"input_%1\" {\n description = \"%2\"\n type = %3\n default = null\n"
                    " validation {\n condition = var.input_%1 != \"bad\"\n error_message = \"No.\"\n }\n}\n")
                .arg(index)
                .arg(QString("Some words. ").repeated(index % 20), types[index % types.size()]);
    }
    const QString folder = qEnvironmentVariable(
        "HPCDECK_BENCH_MODULE", QFileInfo(box.write("module/main.tf", variables.toUtf8())).path());
    must({"module", "add", "large", folder});
    QList<double> opening;
    QList<double> checking;
    for (int round = 0; round < 5; ++round) {
        const QStringList figures =
            must(Command{QCoreApplication::applicationFilePath(), {"probe-form", "large"}}).split(' ');
        opening << figures[0].toDouble();
        checking << figures[1].toDouble();
    }
    std::sort(opening.begin(), opening.end());
    std::sort(checking.begin(), checking.end());
    const double peer =
        race({{tofu::tofuProgram(), {"show", "-json", "-module=."}, folder, tofu::tofuEnvironment()}}, 5)[0];
    report("a form of " + counted(json({"module", "inputs", "large"}).toArray().size(), "input") +
               ", to painted",
           seconds(opening[2]) + ", " + ratio(opening[2], peer) + " of tofu show's " + seconds(peer));
    report("  from a key to its verdict", seconds(checking[2]) + ", " + ratio(checking[2], peer));
}

int probeForm(int argc, char** argv, const QString& module)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    desktop::applyTheme("light");
    Services services;
    forms::ClusterForm form(services);
    const std::unique_ptr<QScrollArea> area(desktop::scrolling(new desktop::FormView(form)));
    area->resize(1040, 560);
    area->show();
    const auto await = [](const std::function<bool()>& condition) {
        while (!condition()) {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
    };
    const double opening = timeOf([&] {
        form.startNew(module);
        await([&] { return form.isLoaded() || !form.isChecking(); });
        QCoreApplication::processEvents();
        area->grab();
    });
    await([&] { return !form.isChecking(); });
    const QList<forms::FormRow> rows = form.rows();
    const auto line = std::find_if(rows.begin(), rows.end(), [](const forms::FormRow& row) {
        return row.kind == forms::FormRow::Kind::Text;
    });
    const double checking = timeOf([&] {
        form.setText(*line, "bad");
        await([&] { return !form.isChecking(); });
    });
    return printf("%f %f", opening, checking) < 0 ? 1 : 0;
}

} // namespace hpcdeck
