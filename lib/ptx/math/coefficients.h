/* Minimax polynomials, lowest coefficient first. Written by fit.py. The errors are those
 * before rounding, and are relative to the function unless the comment says otherwise. */
#ifndef HD_PTX_MATH_COEFFICIENTS_H
#define HD_PTX_MATH_COEFFICIENTS_H

/* e^x = 1 + x + x^2 P(x), |x| <= ln(2)/2 */
static const double exp_f32[] = {0x1.fffffcp-2, 0x1.555492p-3, 0x1.5558f2p-5, 0x1.123a0ap-7,
                                 0x1.6a23f0p-10}; /* 2^-28.3 */
static const double exp_f64[] = {
    0x1.000000000000ap-1,  0x1.55555555554fap-3,  0x1.5555555550853p-5,  0x1.1111111127cafp-7,
    0x1.6c16c18433d1ep-10, 0x1.a01a012a26f4fp-13, 0x1.a01999f064dc2p-16, 0x1.71df2592ac498p-19,
    0x1.28ad8ded19c69p-22, 0x1.ad7f4fb765c15p-26}; /* 2^-57.9 */

/* The same, with the error relative to e^x - 1 */
static const double expm1_f32[] = {0x1.000000p-1, 0x1.555554p-3,  0x1.5554b2p-5,
                                   0x1.11118ap-7, 0x1.6d7226p-10, 0x1.a032a8p-13}; /* 2^-32.0 */
static const double expm1_f64[] = {
    0x1.000000p-1,         0x1.5555555555559p-3,  0x1.555555555553fp-5,  0x1.111111110f6ccp-7,
    0x1.6c16c16c1f0b9p-10, 0x1.a01a01afda354p-13, 0x1.a01a017bba29fp-16, 0x1.71ddf86d0a5d1p-19,
    0x1.27e536371a7c4p-22, 0x1.af5e96a4b0558p-26, 0x1.1ee88dfe1dcb1p-29}; /* 2^-61.7 */

/* 2^x = 1 + x P(x), |x| <= 1/2 */
static const double exp2_f32[] = {0x1.62e430p-1, 0x1.ebfbdcp-3,  0x1.c6aee8p-5,
                                  0x1.3b2d4cp-7, 0x1.5f3e52p-10, 0x1.41fbccp-13}; /* 2^-28.9 */
static const double exp2_f64[] = {
    0x1.62e42fefa39efp-1,  0x1.ebfbdff82c5a4p-3,  0x1.c6b08d7049fe8p-5,  0x1.3b2ab6fba011ap-7,
    0x1.5d87fe78cd6adp-10, 0x1.4309130ed8a73p-13, 0x1.ffcbfba98ac72p-17, 0x1.62bfc79da9771p-20,
    0x1.b5267ccccb3aep-24, 0x1.e61b4ef6f8a93p-28, 0x1.e79bd1566b31fp-32}; /* 2^-58.0 */

/* 2^x = 1 + x P(x), 0 <= x <= 1 */
static const double exp2_unit_f32[] = {0x1.62e42cp-1, 0x1.ebfd58p-3,  0x1.c68912p-5,
                                       0x1.3d0b90p-7, 0x1.46d658p-10, 0x1.c54154p-13}; /* 2^-28.9 */

/* ln(1 + x) = x + x^2 P(x), sqrt(1/2) <= 1 + x <= sqrt(2) */
static const double log_f32[] = {-0x1.fffff8p-2, 0x1.555550p-2,  -0x1.000428p-2,
                                 0x1.99a402p-3,  -0x1.542702p-3, 0x1.227014p-3,
                                 -0x1.0f3988p-3, 0x1.0853d8p-3,  -0x1.384254p-4}; /* 2^-27.9 */

/* log2(1 + x) = x (log2(e), rounded) + x P(x), sqrt(1/2) <= 1 + x <= sqrt(2) */
static const double log2_f32[] = {0x1.49f0ccp-26, -0x1.715470p-1, 0x1.ec7096p-2, -0x1.715a7ap-2,
                                  0x1.277e42p-2,  -0x1.eabbf8p-3, 0x1.a30372p-3, -0x1.874eb0p-3,
                                  0x1.7d59a2p-3,  -0x1.c27572p-4}; /* 2^-27.9 */

/* log2(1 + x) = x P(x), sqrt(1/2) <= 1 + x <= sqrt(2); absolute error */
static const double log2_coarse_f32[] = {0x1.715472p+0,  -0x1.7155bap-1, 0x1.ec7b6ep-2,
                                         -0x1.70ba86p-2, 0x1.259580p-2,  -0x1.001302p-2,
                                         0x1.e5391ap-3,  -0x1.2a8d9ep-3}; /* 2^-24.3 */

/* ln((1 + x) / (1 - x)) = 2x + x^3 P(x^2), |x| <= 0.1716 */
static const double log_ratio_f64[] = {
    0x1.5555555555593p-1, 0x1.999999997fca0p-2, 0x1.2492494201bf7p-2, 0x1.c71c51faf64fbp-3,
    0x1.7466420a83c1ep-3, 0x1.39a165732bd40p-3, 0x1.2f08e9996f8a6p-3}; /* 2^-59.5 */

/* The same = 2x + 2x^3/3 + x^5 P(x^2) */
static const double log_ratio_tail_f32[] = {0x1.999a00p-2, 0x1.24528ap-2,
                                            0x1.df9f94p-3}; /* 2^-36.8 */
static const double log_ratio_tail_f64[] = {
    0x1.9999999999b31p-2, 0x1.2492492457b3ap-2, 0x1.c71c722d9809ep-3, 0x1.745ce9d1b3c95p-3,
    0x1.3b1eef56a5368p-3, 0x1.0f7f9a3913d5ep-3, 0x1.0e45a46d171edp-3}; /* 2^-66.3 */

/* sin(x) = x + x^3 P(x^2), |x| <= 0.83 */
static const double sin_f32[] = {-0x1.55553ep-3, 0x1.1104cap-7, -0x1.9877d2p-13}; /* 2^-27.3 */

/* sin(x) = x + x^3 P(x^2), |x| <= 0.786 */
static const double sin_f64[] = {-0x1.5555555555548p-3,  0x1.111111110f79ep-7,
                                 -0x1.a01a019bf771dp-13, 0x1.71de356200c4cp-19,
                                 -0x1.ae5e55ddb26b3p-26, 0x1.5d8e6a9981108p-33}; /* 2^-57.9 */

/* cos(x) = 1 + x^2 P(x^2), |x| <= 0.83 */
static const double cos_f32[] = {-0x1.000000p-1, 0x1.555532p-5, -0x1.6c0436p-10,
                                 0x1.984252p-16}; /* 2^-33.0 */
static const double cos_f64[] = {
    -0x1.000000p-1,         0x1.555555555551ep-5,  -0x1.6c16c16c11732p-10, 0x1.a01a01986501bp-16,
    -0x1.27e4f574fa1f7p-22, 0x1.1ee86420b2f37p-29, -0x1.8ef8af941a401p-37}; /* 2^-63.2 */

/* tan(x) = x + x^3 P(x^2), |x| <= 0.83 */
static const double tan_f32[] = {0x1.555572p-2, 0x1.11092ep-3,   0x1.bb9d2cp-5, 0x1.551996p-6,
                                 0x1.894a58p-7, -0x1.60d5e8p-10, 0x1.4bd1d8p-8}; /* 2^-28.1 */

/* sin(pi x) = x (pi, rounded) + x P(x^2), |x| <= 1/4 */
static const double sinpi_f32[] = {-0x1.a0f39cp-24, -0x1.4abbbap+2, 0x1.465ec6p+1,
                                   -0x1.2d9bb8p-1}; /* 2^-28.3 */

/* sin(pi x) = x (pi, rounded) + x P(x^2), |x| <= 1/4 */
static const double sinpi_f64[] = {
    0x1.039c06d7f3ff1p-53, -0x1.4abbce625be41p+2, 0x1.466bc677587fdp+1, -0x1.32d2cce2e60ddp-1,
    0x1.50782fda6bedap-4,  -0x1.e30071ff096d0p-8, 0x1.e3f39e0cc2339p-12}; /* 2^-58.1 */

/* cos(pi x) = 1 + x^2 P(x^2), |x| <= 1/4 */
static const double cospi_f32[] = {-0x1.3bd3ccp+2, 0x1.03c1dep+2, -0x1.55c5e0p+0,
                                   0x1.d9d57ep-3}; /* 2^-33.9 */
static const double cospi_f64[] = {
    -0x1.3bd3cc9be45dep+2, 0x1.03c1f081b5aaep+2,  -0x1.55d3c7e3c9280p+0, 0x1.e1f5068367b4cp-3,
    -0x1.a6d1ec7e0d615p-6, 0x1.f9cc40adf5e90p-10, -0x1.b263c3a88e7cep-14}; /* 2^-64.5 */

/* sin(pi x) = x P(x^2), |x| <= 1/2 */
static const double sinpi_coarse_f32[] = {0x1.921fb6p+1, -0x1.4abbc2p+2, 0x1.4668b0p+1,
                                          -0x1.324ccap-1, 0x1.3daff8p-4}; /* 2^-27.5 */

/* cos(pi x) = 1 + x^2 P(x^2), |x| <= 1/2; absolute error */
static const double cospi_coarse_f32[] = {-0x1.3bd3b0p+2, 0x1.03bdaap+2, -0x1.55041ap+0,
                                          0x1.c2b9a6p-3}; /* 2^-24.2 */

/* atan(x) = x + x^3 P(x^2), |x| <= 1 */
static const double atan_f32[] = {-0x1.5554dcp-2, 0x1.9978f4p-3,  -0x1.230adep-3,
                                  0x1.b4e142p-4,  -0x1.3556eap-4, 0x1.61fe52p-5,
                                  -0x1.0c2caap-6, 0x1.7ed35cp-9}; /* 2^-25.8 */
static const double atan_f64[] = {
    -0x1.5555555555526p-2,  0x1.999999999554dp-3,  -0x1.249249237e35bp-3,
    0x1.c71c717f9842bp-4,   -0x1.745d11ab2e39ep-4, 0x1.3b13667878050p-4,
    -0x1.110e502fa2368p-4,  0x1.e1bb9bef3fba3p-5,  -0x1.ae5e47a2fa243p-5,
    0x1.82da4f179a865p-5,   -0x1.59a2aebc31ea0p-5, 0x1.2c2bd4200d80dp-5,
    -0x1.e9f267c32cc65p-6,  0x1.6833cc73543b5p-6,  -0x1.c77f88e2dd0c5p-7,
    0x1.d7a2f11e9e1b5p-8,   -0x1.7a237b2ecae51p-9, 0x1.b3dc7aa8260efp-11,
    -0x1.3f1cc28004a9ep-13, 0x1.bbc5bdbacc947p-17}; /* 2^-57.6 */

/* asin(x) = x + x^3 P(x^2), |x| <= 0.5 */
static const double asin_f32[] = {0x1.5555c8p-3, 0x1.3301e4p-4, 0x1.747e4cp-5, 0x1.8c283ap-6,
                                  0x1.596d26p-5}; /* 2^-27.6 */
static const double asin_f64[] = {
    0x1.5555555555390p-3, 0x1.333333336e7c2p-4,  0x1.6db6db427cdc8p-5,
    0x1.f1c72c3844b63p-6, 0x1.6e89f44f5c11ap-6,  0x1.1c6be0d57497bp-6,
    0x1.c6fdd08087225p-7, 0x1.8ec2a23fa6f3cp-7,  0x1.abd2381518242p-8,
    0x1.3ff2d2a3f5854p-6, -0x1.09d06c8f57da8p-6, 0x1.056c884ec38b7p-5}; /* 2^-55.9 */

/* sinh(x) = x + x^3 P(x^2), |x| <= 1.5 */
static const double sinh_f32[] = {0x1.555550p-3, 0x1.1112a4p-7, 0x1.9f8fa8p-13,
                                  0x1.846c9ap-19}; /* 2^-28.4 */
static const double sinh_f64[] = {0x1.5555555555555p-3,  0x1.1111111111134p-7,
                                  0x1.a01a01a017471p-13, 0x1.71de3a571474fp-19,
                                  0x1.ae6455638e7d5p-26, 0x1.6124cf92aa1ebp-33,
                                  0x1.ae4d9c90364c4p-41, 0x1.a120fc6a62828p-49}; /* 2^-63.3 */

/* tanh(x) = x + x^3 P(x^2), |x| <= 0.625 */
static const double tanh_f32[] = {-0x1.555532p-2, 0x1.110726p-3, -0x1.b83c5ap-5, 0x1.5226a2p-6,
                                  -0x1.75e1e8p-8}; /* 2^-27.8 */
static const double tanh_f64[] = {
    -0x1.55555555554ffp-2,  0x1.111111110accep-3,  -0x1.ba1ba1b50652ap-5,  0x1.664f477adbe3cp-6,
    -0x1.226e162c1027ep-7,  0x1.d6cf28117378cp-9,  -0x1.7d68a34793687p-10, 0x1.3366136d55ed1p-11,
    -0x1.df557d8d4c20ep-13, 0x1.43912955a7091p-14, -0x1.0da7364a079bap-16}; /* 2^-56.4 */

/* erf(x) = x + x P(x^2), |x| <= 1 */
static const double erf_f32[] = {0x1.06eba8p-3, -0x1.81273ep-2,  0x1.ce2cf8p-4, -0x1.b7f90cp-6,
                                 0x1.5405b0p-8, -0x1.a3f6fap-11, 0x1.496a28p-14}; /* 2^-29.6 */
static const double erf_f64[] = {
    0x1.06eba8214db68p-3,   -0x1.812746b0379bdp-2,  0x1.ce2f21a040d15p-4,
    -0x1.b82ce311fa928p-6,  0x1.565bccf92b0c6p-8,   -0x1.c02db03dd2e37p-11,
    0x1.f9a2baa8ae20cp-14,  -0x1.f4ca4d6b652fap-17, 0x1.b97fd3bbbb2ecp-20,
    -0x1.5c072663115fap-23, 0x1.d71b0c3c1d900p-27,  -0x1.abae42f0b2a13p-31}; /* 2^-56.9 */

/* erf(1 + x) = 1 - 2^P(x), 0 <= x <= 3 */
static const double erf_tail_f32[] = {-0x1.558eaep+1, -0x1.e75318p+1, -0x1.37646ap+0,
                                      -0x1.e9fb34p-5, 0x1.cfcabap-7,  -0x1.4ce814p-9,
                                      0x1.f84be0p-13}; /* 2^-28.3 */

/* (1 + 2x) e^(x^2) erfc(x) = 1 + P((x - 2) / (x + 2)), 0 <= x <= 10.5 */
static const double erfcx_f32[] = {0x1.1ba03ap-2,   -0x1.7bf61ap-4, -0x1.54085cp-3, 0x1.4ffc6ap-3,
                                   -0x1.bc0722p-5,  -0x1.08239ep-7, 0x1.1aa2bcp-7,  0x1.5814f2p-10,
                                   -0x1.406de2p-10, -0x1.9f58c0p-12}; /* 2^-26.0 */

/* The same, for x <= 27.5 */
static const double erfcx_f64[] = {
    0x1.1ba03889de54ep-2,   -0x1.7bf5ec170062fp-4,  -0x1.5407bebf3248dp-3,  0x1.4ffa1e14e26f6p-3,
    -0x1.bc2b956193a6ep-5,  -0x1.074234046533ap-7,  0x1.1dd2ec8e7ce00p-7,   0x1.4d461d1bb1abdp-10,
    -0x1.7de5200260fa3p-10, -0x1.dc692f9101c11p-12, 0x1.b0c844d3c8a92p-13,  0x1.3cc0809392540p-13,
    -0x1.947cfb8f590cdp-20, -0x1.31897b21761e3p-15, -0x1.c520896945973p-17, 0x1.f1b66526e1a51p-19,
    0x1.607effab4c0a9p-18,  0x1.95f3ca254dbccp-20,  -0x1.8f588f6086301p-21, -0x1.c9fffc9fd6ab8p-21,
    -0x1.c372f11acaf19p-23, 0x1.5ed1d57d43135p-23,  0x1.133c8fd354b04p-23,  0x1.9e962a7905590p-28,
    -0x1.75abaa49e6e2fp-26, -0x1.a03c1df874823p-28, 0x1.daebed3f4cfe4p-35}; /* 2^-57.9 */

/* erfinv(y) = y P(w - 3), w = -ln(1 - y^2) <= 6 */
static const double erfinv_f64[] = {
    0x1.9fa072ed72dbbp+0,   0x1.eedbebdce73e7p-3,   -0x1.780def1d3f3d2p-8,
    -0x1.b6666b152b7e6p-11, 0x1.9912c04a4e8ebp-13,  -0x1.aab13d1c15373p-17,
    -0x1.d539ca15ff168p-20, 0x1.e32b0d468d76bp-22,  -0x1.96f81eff5013bp-26,
    -0x1.77b3a0a68721dp-28, 0x1.31556df567e50p-30,  -0x1.146c2f862a4cbp-35,
    -0x1.30d9010abd64cp-36, 0x1.7bd91c1577e51p-39,  0x1.bec51122f9c8dp-48,
    -0x1.dcc78a1a43237p-45, 0x1.c8aecf8848c6ep-48,  0x1.3c779728e92e9p-52,
    -0x1.769199c25f3b9p-53, 0x1.d9b91780f0854p-57,  0x1.2c7f8e2c5036ep-59,
    -0x1.cc86cfb08b993p-62, -0x1.7df1dbbe0ee92p-67, 0x1.45652ec2ca740p-68}; /* 2^-57.2 */

/* The same, for a result that is rounded to a float */
static const double erfinv_coarse_f64[] = {
    0x1.9fa0731171534p+0,   0x1.eedbec4ad2c10p-3,   -0x1.780ee9b63ba09p-8,  -0x1.b667e2de28997p-11,
    0x1.9936571fd2797p-13,  -0x1.aa7000633aceep-17, -0x1.dcb1f5dce4740p-20, 0x1.e17d671296d34p-22,
    -0x1.3b01424838cf2p-26, -0x1.78248b250451bp-28, 0x1.57e1827cf806bp-31}; /* 2^-27.5 */

#endif
