/* Line tables, so that debuggers and profilers show a kernel's source. Code without source lines
 * gets its line in the PTX. */
#include "drivers/cpu/compiler/emit/emit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct hd_debug_info {
    LLVMDIBuilderRef builder;
    LLVMMetadataRef unit_file, subprogram;
    hd_map scopes; /* of the current function, by file name */
};

static const char ptx_file[] = "module.ptx";

static LLVMMetadataRef new_file(const struct hd_debug_info *debug, const char *name)
{
    return LLVMDIBuilderCreateFile(debug->builder, name, strlen(name), "", 0);
}

void hd_debug_begin(hd_emitter *e)
{
    static const char producer[] = "heddle-jit", version_key[] = "Debug Info Version";
    struct hd_debug_info *debug = e->debug = HD_NEW(e->arena, struct hd_debug_info);
    debug->builder = LLVMCreateDIBuilder(e->module);
    debug->unit_file = new_file(debug, ptx_file);
    LLVMDIBuilderCreateCompileUnit(debug->builder, LLVMDWARFSourceLanguageC_plus_plus,
                                   debug->unit_file, producer, sizeof producer - 1, true, "", 0, 0,
                                   "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0,
                                   "", 0);
    LLVMAddModuleFlag(e->module, LLVMModuleFlagBehaviorWarning, version_key, sizeof version_key - 1,
                      LLVMValueAsMetadata(hd_word(LLVMDebugMetadataVersion())));
}

void hd_debug_begin_function(hd_emitter *e)
{
    struct hd_debug_info *debug = e->debug;
    const char *name = e->current->function->name;
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(debug->builder, debug->unit_file, NULL,
                                                             0, LLVMDIFlagZero);
    debug->subprogram = LLVMDIBuilderCreateFunction(
        debug->builder, debug->unit_file, name, strlen(name), name, strlen(name), debug->unit_file,
        0, type, false, true, 0, LLVMDIFlagZero, true);
    debug->scopes = (hd_map){.arena = e->arena};
    LLVMSetSubprogram(e->function, debug->subprogram);
    hd_debug_locate(e, 0);
}

void hd_debug_locate(hd_emitter *e, uint32_t location)
{
    struct hd_debug_info *debug = e->debug;
    const hd_ir_location *place = &e->plan->program->locations.items[location];
    const char *file = place->file ? place->file : ptx_file;
    LLVMMetadataRef scope = hd_map_get_text(&debug->scopes, file, strlen(file));
    if (!scope) {
        scope = LLVMDIBuilderCreateLexicalBlockFile(debug->builder, debug->subprogram,
                                                    new_file(debug, file), 0);
        hd_map_put_text(&debug->scopes, file, strlen(file), scope);
    }
    LLVMSetCurrentDebugLocation2(
        e->b, LLVMDIBuilderCreateDebugLocation(hd_llvm, place->file ? place->line : place->ptx_line,
                                               0, scope, NULL));
}

void hd_debug_finish(hd_emitter *e)
{
    LLVMDIBuilderFinalize(e->debug->builder);
    LLVMDisposeDIBuilder(e->debug->builder);
}
