// Usage: bot POLICY_FILE
#include <gpdial/gpdial.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const char* file = argc > 1 ? argv[1] : "restaurants.gpd";
  const gpdial::Agent agent(file);
  gpdial::Conversation conversation(agent);
  std::cout << conversation.start().text << '\n';
  for (std::string line; std::getline(std::cin, line);) std::cout << conversation.hear(line).text << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
