# Embeds the files under `directory` in `target` as `std::span<const BundledFile> <function>()`, declared in `header`.
# The path of each file is `prefix` plus its path relative to `directory`.
function(gpdial_bundle target header function directory prefix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${directory} ${directory}/*)
  # Relative paths keep the generated source, and so its ccache key, the same in every checkout.
  file(REAL_PATH ${PROJECT_BINARY_DIR} binary_directory)
  file(RELATIVE_PATH embed_directory ${binary_directory}/generated ${directory})
  set(arrays "")
  set(entries "")
  foreach(file IN LISTS files)
    # ccache 4.7 does not track #embed dependencies, so the source must change with each file: it holds their hashes.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${directory}/${file})
    file(MD5 ${directory}/${file} hash)
    string(MAKE_C_IDENTIFIER "file_${file}_${hash}" array)
    string(APPEND arrays "  static const unsigned char ${array}[] = {\n"
                         "#embed \"${embed_directory}/${file}\" suffix(,)\n      0};\n")
    string(APPEND entries "      {\"${prefix}${file}\", {reinterpret_cast<const char*>(${array}), sizeof ${array} - 1}},\n")
  endforeach()
  set(source ${PROJECT_BINARY_DIR}/generated/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "@header@"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif

std::span<const gpdial::BundledFile> gpdial::@function@() {
@arrays@  static const BundledFile files[] = {
@entries@  };
  return files;
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
