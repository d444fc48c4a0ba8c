#include "services/monitor/gpu_check.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::monitor {

// A GPU's line has its index, its uncorrected errors, whether pages wait to be retired, and its temperature:
//     @gpus 4
//     @gpu 0, 0, No, 41
//     @gpu 1, 2, [N/A], [GPU requires reset]
//     @gpu Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error
QList<Finding> findingsOnGpus(const QByteArray& answer)
{
    static const QRegularExpression gpu(R"(\A@gpu (\d{1,4}), ([^,]*), ([^,]*), (.*)\z)");
    static const QRegularExpression fault("error|reset|lost", QRegularExpression::CaseInsensitiveOption);
    int declared = 0;
    int present = 0;
    QStringList errors;
    for (const QString& line : QString::fromUtf8(answer).split('\n')) {
        if (const QRegularExpressionMatch match = gpu.match(line); match.hasMatch()) {
            ++present;
            const QString name = "GPU " + match.captured(1);
            if (const qint64 count = match.captured(2).toLongLong(); count > 0) {
                errors << name + " has " + counted(count, "uncorrected memory error") + '.';
            } else if (match.captured(3) == "Yes") {
                errors << name + " has memory pages to retire.";
            } else if (line.contains(fault)) {
                errors << name + ": " + line.section(", ", 1).left(100) + '.';
            }
        } else if (line.startsWith("@gpu ") && !line.sliced(5).trimmed().isEmpty()) {
            errors << line.sliced(5).left(200);
        } else if (line.startsWith("@gpus ")) {
            declared = line.sliced(6).toInt();
        }
    }

    QList<Finding> findings;
    if (present < declared) {
        findings << Finding{.severity = Severity::Critical,
                            .message = "fewer GPUs than Slurm declares",
                            .advice = "Drain the nodes, look for Xid in `dmesg` there, and reboot them.",
                            .evidence = QString("nvidia-smi lists %1 of %2.").arg(present).arg(declared),
                            .kind = "gpu-missing"};
    }
    if (!errors.isEmpty()) {
        findings << Finding{
            .severity = Severity::Critical,
            .message = "nvidia-smi reports errors",
            .advice = "Drain the nodes, then reset the GPUs or reboot. Replace a GPU whose errors return.",
            .evidence = errors.mid(0, 4).join(' '),
            .kind = "gpu-error"};
    }
    return findings;
}

} // namespace hpcdeck::monitor
