// All that the script shows of the editor.
#include "client/bake_reader.h"
#include "client/vegetation.h"
#include "editor/exports.h"
#include "editor/hand.h"
#include "editor/json.h"
#include "editor/visitors.h"

static printer *begin(const char *opening) {
    static printer out;
    out.job = room_job();
    out.text.size = 0;
    print(&out, "%s", opening);
    return &out;
}

static const char *end(printer *out, const char *closing) {
    print(out, "%s", closing);
    return (const char *)out->text.data;
}

static void report_layers(printer *out, const manifest *world) {
    json_array_field(out, "layers");
    for (int layer = 0; world && layer < world->rules.layer_count; layer++) {
        json_next(out);
        json_text(out, world->layers[layer].name);
    }
    print(out, "]");
}

static void report_models(printer *out, const plant_library *library) {
    json_text_field(out, "portraits", bake_file(PLANT_PORTRAITS_FILE).text);
    json_array_field(out, "models");
    for (int model = 0; library && model < library->header->model_count; model++) {
        json_next(out);
        json_text(out, library->models[model].name);
    }
    print(out, "]");
}

const char *editor_report(void) {
    printer *out = begin("{");
    const scene *scene = hand_now()->scene;
    room_report(out);
    hand_report(out);
    visitors_report(out);
    report_layers(out, scene ? scene->world : NULL);
    report_models(out, hand_now()->tool == TOOL_prop ? vegetation_library() : NULL);
    return end(out, "}");
}

const char *editor_sketch(void) {
    sketch sketch = {begin("["), hand_now()->scene, OWN_HUE};
    if (room_land()) {
        hand_sketch(&sketch);
        visitors_sketch(&sketch);
    }
    return end(sketch.out, "]");
}
