#include "ui/desktop/shell/shell_screen.h"

#include <QHash>
#include <QRegularExpression>

namespace hpcdeck::desktop {
namespace {

constexpr size_t mostLinesAbove = 5000;

VTermKey specialKeyOf(int key)
{
    static const QHash<int, VTermKey> keys{{Qt::Key_Return, VTERM_KEY_ENTER},
                                           {Qt::Key_Enter, VTERM_KEY_ENTER},
                                           {Qt::Key_Tab, VTERM_KEY_TAB},
                                           {Qt::Key_Backtab, VTERM_KEY_TAB},
                                           {Qt::Key_Backspace, VTERM_KEY_BACKSPACE},
                                           {Qt::Key_Escape, VTERM_KEY_ESCAPE},
                                           {Qt::Key_Up, VTERM_KEY_UP},
                                           {Qt::Key_Down, VTERM_KEY_DOWN},
                                           {Qt::Key_Left, VTERM_KEY_LEFT},
                                           {Qt::Key_Right, VTERM_KEY_RIGHT},
                                           {Qt::Key_Insert, VTERM_KEY_INS},
                                           {Qt::Key_Delete, VTERM_KEY_DEL},
                                           {Qt::Key_Home, VTERM_KEY_HOME},
                                           {Qt::Key_End, VTERM_KEY_END},
                                           {Qt::Key_PageUp, VTERM_KEY_PAGEUP},
                                           {Qt::Key_PageDown, VTERM_KEY_PAGEDOWN}};
    if (key >= Qt::Key_F1 && key <= Qt::Key_F12) {
        return static_cast<VTermKey>(VTERM_KEY_FUNCTION_0 + 1 + key - Qt::Key_F1);
    }
    return keys.value(key, VTERM_KEY_NONE);
}

} // namespace

ShellScreen::ShellScreen(QSize size, std::function<void(QByteArrayView)> send)
    : m_send(std::move(send)), m_terminal(vterm_new(size.height(), size.width()), vterm_free),
      m_screen(vterm_obtain_screen(m_terminal.get()))
{
    vterm_set_utf8(m_terminal.get(), 1);
    const auto output = [](const char* bytes, size_t count, void* self) {
        static_cast<ShellScreen*>(self)->m_send({bytes, static_cast<qsizetype>(count)});
    };
    vterm_output_set_callback(m_terminal.get(), output, this);
    vterm_screen_set_callbacks(m_screen, &callbacks(), this);
    vterm_screen_enable_altscreen(m_screen, 1);
    vterm_screen_reset(m_screen, 1);
}

const VTermScreenCallbacks& ShellScreen::callbacks()
{
    static const VTermScreenCallbacks all{.settermprop =
                                              [](VTermProp property, VTermValue* value, void* self) {
                                                  if (property == VTERM_PROP_CURSORVISIBLE) {
                                                      static_cast<ShellScreen*>(self)->m_showsCursor =
                                                          value->boolean != 0;
                                                  }
                                                  return 1;
                                              },
                                          .sb_pushline =
                                              [](int count, const VTermScreenCell* cells, void* self) {
                                                  while (count > 0 && cells[count - 1].chars[0] == 0) {
                                                      --count;
                                                  }
                                                  auto& above = static_cast<ShellScreen*>(self)->m_above;
                                                  above.emplace_back(cells, cells + count);
                                                  if (above.size() > mostLinesAbove) {
                                                      above.pop_front();
                                                  }
                                                  return 1;
                                              }};
    return all;
}

void ShellScreen::print(const QByteArray& bytes)
{
    vterm_input_write(m_terminal.get(), bytes.data(), bytes.size());
}

void ShellScreen::press(const QKeyEvent& key)
{
    const bool hasControl = key.modifiers().testFlag(Qt::ControlModifier);
    const int modifiers = (key.modifiers().testFlag(Qt::ShiftModifier) ? VTERM_MOD_SHIFT : 0) |
                          (key.modifiers().testFlag(Qt::AltModifier) ? VTERM_MOD_ALT : 0) |
                          (hasControl ? VTERM_MOD_CTRL : 0);
    if (const VTermKey special = specialKeyOf(key.key()); special != VTERM_KEY_NONE) {
        // Few programs know what libvterm sends for these with Shift.
        const bool isPlain = special == VTERM_KEY_ENTER || special == VTERM_KEY_BACKSPACE;
        vterm_keyboard_key(m_terminal.get(), special,
                           static_cast<VTermModifier>(isPlain ? modifiers & VTERM_MOD_ALT : modifiers));
        return;
    }
    const bool isControlCode = hasControl && (key.key() == Qt::Key_Space ||
                                              (key.key() >= Qt::Key_At && key.key() <= Qt::Key_Underscore));
    const QByteArray text =
        isControlCode ? QByteArray(1, static_cast<char>(key.key() & 0x1f)) : key.text().toUtf8();
    if (!text.isEmpty()) {
        m_send((modifiers & VTERM_MOD_ALT) != 0 ? '\x1b' + text : text);
    }
}

void ShellScreen::type(const QString& text)
{
    m_send(text.toUtf8());
}

// An escape in it could end the paste early, and have the rest run.
void ShellScreen::paste(QString text)
{
    static const QRegularExpression controls(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f])");
    vterm_keyboard_start_paste(m_terminal.get());
    type(text.remove(controls).replace("\r\n", "\r").replace('\n', '\r'));
    vterm_keyboard_end_paste(m_terminal.get());
}

void ShellScreen::resize(QSize size)
{
    vterm_set_size(m_terminal.get(), size.height(), size.width());
}

QSize ShellScreen::size() const
{
    QSize cells;
    vterm_get_size(m_terminal.get(), &cells.rheight(), &cells.rwidth());
    return cells;
}

ShellScreen::Cell ShellScreen::cellAt(QPoint place) const
{
    VTermScreenCell cell{};
    if (place.y() >= 0) {
        if (!QRect({}, size()).contains(place)) {
            return {};
        }
        vterm_screen_get_cell(m_screen, {place.y(), place.x()}, &cell);
    } else if (-place.y() <= linesAbove() && place.x() < std::ssize(m_above.end()[place.y()])) {
        cell = m_above.end()[place.y()][place.x()];
    } else {
        return {};
    }
    if (cell.chars[0] == static_cast<uint32_t>(-1)) {
        return {.width = 0};
    }
    const auto colourOfCell = [this](VTermColor colour) {
        if (VTERM_COLOR_IS_DEFAULT_FG(&colour) || VTERM_COLOR_IS_DEFAULT_BG(&colour)) {
            return QColor();
        }
        vterm_screen_convert_color_to_rgb(m_screen, &colour);
        return QColor(colour.rgb.red, colour.rgb.green, colour.rgb.blue);
    };
    const std::u32string characters(std::begin(cell.chars), std::ranges::find(cell.chars, 0U));
    return {QString::fromStdU32String(characters),
            cell.width,
            colourOfCell(cell.fg),
            colourOfCell(cell.bg),
            cell.attrs.bold != 0,
            cell.attrs.underline != 0,
            cell.attrs.reverse != 0};
}

QString ShellScreen::textBetween(QPoint from, QPoint to) const
{
    static const QRegularExpression blanksAtEnd(" +$");
    QStringList lines;
    for (int row = from.y(); row <= to.y(); ++row) {
        QString line;
        for (int column = row == from.y() ? from.x() : 0; column < (row == to.y() ? to.x() : size().width());
             ++column) {
            const Cell cell = cellAt({column, row});
            line += cell.text.isEmpty() && cell.width > 0 ? " " : cell.text;
        }
        lines << line.remove(blanksAtEnd);
    }
    return lines.join('\n');
}

std::optional<QPoint> ShellScreen::cursor() const
{
    VTermPos place{};
    vterm_state_get_cursorpos(vterm_obtain_state(m_terminal.get()), &place);
    return m_showsCursor ? std::optional(QPoint(place.col, place.row)) : std::nullopt;
}

} // namespace hpcdeck::desktop
