// Shows pushes, and a page of Stoa's own when the server cannot be reached. Nothing but these two public files is ever cached.

const [page, style] = ["offline", "assets/{style}"].map((path) => new URL(path, self.location).href);
const cache = self.registration.scope;

self.addEventListener("install", (event) => {
  const fill = async () => {
    await caches.delete(cache);
    await (await caches.open(cache)).addAll([page, style]);
    await self.skipWaiting();
  };
  event.waitUntil(fill());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const fallback = request.url === style ? style : request.mode === "navigate" && request.method === "GET" && page;
  if (fallback) event.respondWith(fetch(request).catch(() => caches.match(fallback)));
});

const at = (path) => new URL(path, self.registration.scope).href;

// A push brings all of its words, in its reader's language.
function show({ title, body, tag, path, lang, dir, approval, labels, failures }) {
  const actions = (approval?.choices ?? []).map((action) => ({ action, title: labels?.[action] ?? action }));
  const options = { body, tag, lang, dir, actions, data: { path, approval, failures }, icon: at("icon-192.png") };
  return self.registration.showNotification(title, options);
}

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

// The request names one approval, so a press that comes after it has closed answers no other.
async function answer({ tag, lang, data }, choice) {
  const { profile, id, ask } = data.approval;
  const body = JSON.stringify({ profile, id, ask, answer: choice });
  const request = { method: "POST", headers: { "content-type": "application/json" }, body };
  const response = await fetch(at("api/answer"), request).catch(() => null);
  if (response?.ok) return;
  const { title, dir, signed_out, too_late, refused, unreachable } = data.failures ?? { title: "Stoa" };
  const reason = response ? ({ 401: signed_out, 409: too_late }[response.status] ?? refused) : unreachable;
  await show({ title, body: reason, tag, lang, dir, path: data.path });
}

async function open(path) {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const there = tabs.find((tab) => tab.url === at(path));
  await (there ? there.focus() : self.clients.openWindow(at(path)));
}

self.addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  event.waitUntil(action ? answer(notification, action) : open(notification.data.path));
});
