/* How heddle check and heddle profile talk to sim; docs/sim.md describes the records.
 *
 * The tool makes a folder and names it in HD_SIM_VARIABLE. Every process that loads sim reads one
 * JSON object of options there, and appends records, a JSON object to a line. */
#ifndef HD_SIM_PROTOCOL_H
#define HD_SIM_PROTOCOL_H

#define HD_SIM_VARIABLE "HEDDLE_SIM"
#define HD_SIM_OPTIONS_FILE "options.json"
#define HD_SIM_RECORDS_FILE "records.jsonl"

#endif
