/* The initializer of a texture, sampler or surface reference: a list of named fields. */
#include "ptx/parse/parser.h"

/* Binding a reference sets these, and an unbound one has no use for them. */
static const char bound_fields[] = "width height depth channel_data_type channel_order array_size "
                                   "num_mipmap_levels num_samples memory_layout";

/* The first three are the axes that they are for. */
enum { MODE_OF_X, MODE_OF_Y, MODE_OF_Z, FILTER_MODE, NORMALIZED, FORCES_UNNORMALIZED };
static const hd_ptx_choice sampling_fields[] = {{"addr_mode_0", MODE_OF_X},
                                                {"addr_mode_1", MODE_OF_Y},
                                                {"addr_mode_2", MODE_OF_Z},
                                                {"filter_mode", FILTER_MODE},
                                                {"normalized_coords", NORMALIZED},
                                                {"force_unnormalized_coords", FORCES_UNNORMALIZED},
                                                {0}};
static const hd_ptx_choice address_modes[] = {
    {"wrap", CU_TR_ADDRESS_MODE_WRAP},           {"clamp_to_edge", CU_TR_ADDRESS_MODE_CLAMP},
    {"mirror", CU_TR_ADDRESS_MODE_MIRROR},       {"clamp_to_border", CU_TR_ADDRESS_MODE_BORDER},
    {"clamp_ogl", HD_ADDRESS_MODE_OPENGL_CLAMP}, {0}};

static int expect_one_of(hd_ptx_parser *p, const hd_ptx_choice *choices)
{
    hd_ptx_token name = hd_ptx_expect_name(p);
    int value = hd_ptx_value_of(choices, name.text, name.length);
    if (value < 0)
        hd_ptx_reject(p, "expected one of: %s", hd_ptx_list_words(choices).text);
    return value;
}

static void parse_field(hd_ptx_parser *p, hd_ptx_symbol *symbol)
{
    if (p->token.kind == HD_TOKEN_NAME &&
        hd_ptx_has_word(bound_fields, p->token.text, p->token.length)) {
        hd_ptx_advance(p);
        hd_ptx_expect(p, '=');
        hd_ptx_parse_integer(p);
        return;
    }
    int field = expect_one_of(p, sampling_fields);
    hd_ptx_expect(p, '=');
    if (field == FILTER_MODE)
        symbol->sampler.filtered =
            expect_one_of(p, HD_PTX_CHOICES({"nearest", false}, {"linear", true}));
    else if (field == NORMALIZED)
        symbol->sampler.normalized = hd_ptx_parse_integer(p);
    else if (field == FORCES_UNNORMALIZED)
        symbol->sampler.forces_unnormalized = hd_ptx_parse_integer(p);
    else
        symbol->sampler.address_modes[field] = (uint8_t)expect_one_of(p, address_modes);
}

void hd_ptx_parse_opaque_fields(hd_ptx_parser *p, hd_ptx_symbol *symbol)
{
    hd_ptx_expect(p, '{');
    do
        parse_field(p, symbol);
    while (hd_ptx_accept(p, ','));
    hd_ptx_expect(p, '}');
}
