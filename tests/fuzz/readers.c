/* libFuzzer's entry point for each reader of users' files and meters' replies, chosen by
 * $FUZZ_READER. Files go to the current directory. A reader must accept its input or set an error,
 * and never crash. */
#include "readers.h"

#include "base/file.h"
#include "base/log.h"
#include "calibration/fit.h"
#include "calibration/readings_file.h"
#include "devices/photometer/driver.h"
#include "devices/photometer/photometer.h"
#include "formats/npy.h"
#include "formats/records.h"
#include "formats/xlsx.h"
#include "image/codec.h"
#include "observer/model.h"
#include "protocol/protocol.h"
#include "rig/rig_file.h"
#include "session/display_model.h"
#include "session/protocol_check.h"
#include "sound/wav.h"
#include "stimuli/manifest.h"
#include "synthesis/gan/sampler.h"
#include "synthesis/image_dataset.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { CIFAR_RECORD_SIZE = 3073, CIFAR_MIN_RECORDS = 80 };

static const uint8_t *input;
static size_t input_size;

static const char *write_file(const char *path, const void *bytes, size_t size)
{
    g_unlink(path);
    g_assert_true(g_file_set_contents_full(path, size ? bytes : "", (gssize)size, 0, 0666, NULL));
    return path;
}

/* Fields and expressions are evaluated only when trials are resolved, so that is done too. */
static bool check_protocol(const char *path, GError **error)
{
    const Rig rig = {.width_mm = 400, .height_mm = 300, .distance_mm = 570};
    DisplayModel display = display_model_create_virtual(&rig, 100);
    g_autoptr(Protocol) protocol = protocol_load(path, error);
    if (protocol)
        protocol_report_free(protocol_check(protocol, NULL, &display, NULL));
    return protocol != NULL;
}

static bool read_protocol(GError **error)
{
    return check_protocol(write_file("p.yaml", input, input_size), error);
}

static bool read_conditions(GError **error)
{
    static const char text[] =
        "name: p\nkeys: {left: left, right: right}\n"
        "items: {g: {gabor: {contrast: $c, wavelength: 16 px, sigma: 9 px}, at: [$x px, 0]}}\n"
        "trials: {t: [{name: f, duration: 1 s}, {name: s, duration: $ms ms, show: [g]}]}\n"
        "sessions: [{name: one, trials: 4, conditions: c.csv}]\n";
    write_file("c.csv", input, input_size);
    return check_protocol(write_file("p.yaml", text, strlen(text)), error);
}

static bool read_rig(GError **error)
{
    g_autoptr(Rig) rig = rig_load(write_file("rig.yaml", input, input_size), ".", error);
    return rig != NULL;
}

/* The input is the parts' XML, separated by NULs, since a mutated archive would fail its CRC. */
static bool read_workbook(GError **error)
{
    static const char *const parts[] = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels",
                                        "xl/sharedStrings.xml", "xl/worksheets/sheet2.xml"};
    zip_t *archive = zip_open("c.xlsx", ZIP_CREATE | ZIP_TRUNCATE, NULL);
    size_t offset = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && offset < input_size; i++) {
        size_t length = strnlen((const char *)input + offset, input_size - offset);
        zip_file_add(archive, parts[i], zip_source_buffer(archive, input + offset, length, 0), 0);
        offset += length + 1;
    }
    g_assert_true(zip_close(archive) == 0);
    g_autofree char *text = xlsx_read_as_csv("c.xlsx", "c.xlsx", MEBIBYTE, error);
    return text != NULL;
}

static bool read_manifest(GError **error)
{
    g_mkdir_with_parents("set", 0777);
    write_file("set/a.png", "", 0);
    write_file("set/manifest.csv", input, input_size);
    g_autoptr(Manifest) manifest = manifest_scan_directory("set", error);
    return manifest != NULL;
}

static bool read_records(GError **error)
{
    RecordsOptions options = {.key_names = (const char *const[]){"stimulus", NULL}};
    g_autoptr(Records) records =
        records_read(write_file("t.csv", input, input_size), &options, error);
    for (int row = 0; records && row < MIN(records->row_count, 100); row++) {
        for (int column = 0; column < records->column_count; column++) {
            double number = 0;
            bool truth_value = false;
            records_get_number(records, row, column, &number, NULL);
            records_get_boolean(records, row, column, false, &truth_value, NULL);
        }
    }
    return records != NULL;
}

static bool read_image(GError **error)
{
    const char *conversion = NULL;
    g_autoptr(Image) image =
        image_read(write_file("image", input, input_size), ENCODING_SRGB, &conversion, error);
    return image != NULL;
}

static bool read_wav(GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(input, input_size);
    g_autoptr(Waveform) waveform = wav_decode(bytes, "sound.wav", error);
    return waveform != NULL;
}

static bool read_readings(GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(Readings) readings =
        readings_load(write_file("r.csv", input, input_size), &(ReadingOptions){}, &text, error);
    g_autoptr(Calibration) calibration = readings ? calibration_fit(readings, error) : NULL;
    return calibration != NULL;
}

static bool read_safetensors(GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(input, input_size);
    g_autoptr(Safetensors) tensors = safetensors_parse(bytes, "input", error);
    if (!tensors)
        return false;
    [[maybe_unused]] g_autoptr(Sampler) sampler =
        sampler_new(tensors, precision_get_fastest(), NULL);
    [[maybe_unused]] g_autoptr(Model) model = model_load(tensors, NULL);
    TensorShape shape = safetensors_get_shape(tensors, "a");
    g_free(safetensors_copy_tensor(tensors, "a", shape, NULL));
    return true;
}

static bool read_npy(GError **error)
{
    NpyArray array = {};
    bool is_accepted = npy_read(&array, write_file("a.npy", input, input_size), error);
    g_free(array.values);
    return is_accepted;
}

/* The input follows enough valid records for a training run. */
static bool read_cifar(GError **error)
{
    size_t prefix_size = (size_t)CIFAR_MIN_RECORDS * CIFAR_RECORD_SIZE;
    g_autofree uint8_t *bytes = g_malloc0(prefix_size + input_size);
    memcpy(bytes + prefix_size, input, input_size);
    g_autoptr(ImageDataset) dataset = image_dataset_read(
        write_file("a.bin", bytes, prefix_size + input_size), input_size % 2 ? 3 : 1, error);
    return dataset != NULL;
}

/* The linker puts these in place of the serial port and the clock. A NUL is a timeout. */
int read_input_byte(int fd, int64_t deadline_ns) __asm__("__wrap_serial_read_byte");
bool discard_output(int fd, const void *bytes, size_t count,
                    int64_t ns) __asm__("__wrap_serial_write");
void skip_sleep(int64_t until_ns) __asm__("__wrap_clock_sleep_until");

int read_input_byte([[maybe_unused]] int fd, [[maybe_unused]] int64_t deadline_ns)
{
    if (!input_size)
        return SERIAL_CLOSED;
    input_size--;
    return *input++ ? input[-1] : SERIAL_TIMED_OUT;
}

bool discard_output([[maybe_unused]] int fd, [[maybe_unused]] const void *bytes,
                    [[maybe_unused]] size_t count, [[maybe_unused]] int64_t ns)
{
    return true;
}

void skip_sleep([[maybe_unused]] int64_t until_ns)
{
}

/* The first byte chooses the meter and, by its top bit, a reading in color. */
static bool read_photometer(GError **error)
{
    const Driver *const drivers[] = {&MINOLTA_DRIVER, &PR650_DRIVER, &PR655_DRIVER,
                                     &COLORCAL_DRIVER, &SPOTREAD_DRIVER};
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GArray) spectrum = spectrum_new();
    unsigned selector = (unsigned)read_input_byte(0, 0);
    Photometer photometer = {
        .driver = drivers[selector % G_N_ELEMENTS(drivers)],
        .fd = -1,
        .reply = reply,
        .spectrum = spectrum,
    };
    do {
        Measurement measurement;
        if (!photometer_measure(&photometer, 100, selector >= 0x80, &measurement, error))
            return false;
        g_assert_true(measurement.outcome != MEASURED ||
                      isfinite(light_get_cd_m2(measurement.light)));
    } while (input_size > 2);
    return true;
}

bool fuzz_read(const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *name;
        bool (*read)(GError **error);
    } readers[] = {
        {"protocol", read_protocol},
        {"conditions", read_conditions},
        {"manifest", read_manifest},
        {"readings", read_readings},
        {"safetensors", read_safetensors},
        {"npy", read_npy},
        {"cifar", read_cifar},
        {"photometer", read_photometer},
        {"records", read_records},
        {"image", read_image},
        {"wav", read_wav},
        {"rig", read_rig},
        {"workbook", read_workbook},
    };
    input = bytes;
    input_size = size;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (g_strcmp0(readers[i].name, getenv("FUZZ_READER")) == 0) {
            g_autoptr(GError) error = NULL;
            bool is_accepted = readers[i].read(&error);
            g_assert_true(is_accepted == !error);
            if (error)
                log_info("%s", error->message);
            return is_accepted;
        }
    g_error("$FUZZ_READER names no reader");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_read(bytes, size);
    return 0;
}
